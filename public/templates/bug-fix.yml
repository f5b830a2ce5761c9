scenarios:
  - name: The first fix works
    inputs:
      bug: Saving an empty file crashes the app
    expect:
      status: completed
      path: [reproduce, diagnose, fix, all-green, repeat, report]

  - name: The tests fail once
    inputs:
      bug: Saving an empty file crashes the app
    steps:
      all-green: [{failed: true}, {}]
    expect:
      status: completed
      path: [reproduce, diagnose, fix, all-green, repair, all-green, repeat, report]

  - name: The tests never pass
    inputs:
      bug: Saving an empty file crashes the app
    steps:
      all-green: [{failed: true}]
    expect:
      status: failed
      path: [reproduce, diagnose, fix, all-green, repair, all-green, repair, all-green, repair, all-green]
