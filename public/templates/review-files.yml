scenarios:
  - name: Two files have changed
    steps:
      changed: [{output: "src/app.ts\nsrc/app.test.ts"}]
      review: [{output: {findings: [An error is swallowed]}}, {output: {findings: []}}]
    expect:
      status: completed
      path: [changed, files, review, review, merge]

  - name: Nothing has changed
    steps:
      changed: [{output: ""}]
    expect:
      status: completed
      path: [changed, files, merge]

  - name: The base branch does not exist
    steps:
      changed: [{exitCode: 128, stderr: bad revision}]
    expect:
      status: failed
      path: [changed]
