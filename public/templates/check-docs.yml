scenarios:
  - name: All is current
    steps:
      check-claims: [{output: {stale: []}}]
    expect:
      status: completed
      path: [read-doc, list-claims, check-claims, any-stale, report]

  - name: A stale claim is corrected
    steps:
      check-claims: [{output: {stale: [The port is 3000]}}]
      confirm: [{branch: Correct them}]
    expect:
      status: completed
      path: [read-doc, list-claims, check-claims, any-stale, confirm, correct-doc, report]

  - name: A stale claim is only reported
    steps:
      check-claims: [{output: {stale: [The port is 3000]}}]
      confirm: [{branch: Only report}]
    expect:
      status: completed
      path: [read-doc, list-claims, check-claims, any-stale, confirm, report]
