scenarios:
  - name: A new error is fixed and noted
    inputs: {error: EADDRINUSE}
    steps:
      search: [{output: {entities: []}}]
      ask: [{branch: Note it}]
    expect:
      status: completed
      path: [search, known, fix, ask, save]

  - name: An earlier fix is used
    inputs: {error: EADDRINUSE}
    steps:
      search: [{output: {entities: [{name: The dev server was still running}]}}]
      ask: [{branch: Skip}]
    expect:
      status: completed
      path: [search, known, gather, fix, ask]
