scenarios:
  - name: Nothing blocks
    steps:
      review: [{output: {blockers: [], others: [A name is unclear]}}]
    expect:
      status: completed
      path: [collect, review, any-blockers, summarize]

  - name: A blocker is fixed
    steps:
      review: [{output: {blockers: [An error is swallowed], others: []}}]
      confirm: [{branch: Fix them}]
    expect:
      status: completed
      path: [collect, review, any-blockers, confirm, fix-blockers, summarize]

  - name: A blocker is only reported
    steps:
      review: [{output: {blockers: [An error is swallowed], others: []}}]
      confirm: [{branch: Only report}]
    expect:
      status: completed
      path: [collect, review, any-blockers, confirm, summarize]
