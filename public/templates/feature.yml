scenarios:
  - name: The first plan works
    inputs:
      task: A search box for the orders page
    steps:
      approve: [{branch: Go ahead}]
    expect:
      status: completed
      path: [plan, approve, implement, all-green, try-it, review]

  - name: The plan is revised, and the tests fail once
    inputs:
      task: A search box for the orders page
    steps:
      approve: [{branch: Revise it}, {branch: Go ahead}]
      all-green: [{failed: true}, {}]
    expect:
      status: completed
      path: [plan, approve, plan, approve, implement, all-green, repair, all-green, try-it, review]

  - name: The tests never pass
    inputs:
      task: A search box for the orders page
    steps:
      approve: [{branch: Go ahead}]
      all-green: [{failed: true}]
    expect:
      status: failed
      path: [plan, approve, implement, all-green, repair, all-green, repair, all-green, repair, all-green]
