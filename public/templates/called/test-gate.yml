scenarios:
  - name: The tests pass after a fix
    steps:
      tests: [{failed: true}, {}]
    expect:
      status: completed
      path: [tests, fix, tests]
  - name: The tests keep failing
    steps:
      tests: [{failed: true}]
    expect:
      status: failed
      path: [tests, fix, tests, fix, tests]
