scenarios:
  - name: Every reviewer reports
    steps:
      pick: [{output: [Security, Speed, Coverage, Docs]}]
    expect:
      status: completed
      path: [gate, pick, security, speed, coverage, docs, accessibility, any-review, summarize]
  - name: Only the chosen reviewers run, and one of them is enough
    steps:
      pick: [{output: [Security, Docs]}]
      security: [{failed: true}]
      accessibility: [{skipped: true}]
    expect:
      status: completed
      path: [gate, pick, security, docs, any-review, summarize]
  - name: No review succeeds
    steps:
      pick: [{output: [Speed, Coverage]}]
      speed: [{failed: true}]
      coverage: [{failed: true}]
      accessibility: [{failed: true}]
    expect:
      status: failed
      path: [gate, pick, speed, coverage, accessibility, any-review]
  - name: A skipped review is no pass
    steps:
      pick: [{output: [Docs]}]
      docs: [{failed: true}]
      accessibility: [{skipped: true}]
    expect:
      status: failed
      path: [gate, pick, docs, any-review]
  - name: Nothing is reviewed while the tests fail
    steps:
      gate: [{failed: true}]
    expect:
      status: failed
      path: [gate]
