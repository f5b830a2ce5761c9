scenarios:
  - name: The SQL is revised once, and applied
    inputs:
      change: Add an index on the date of an order
    steps:
      approve: [{branch: Revise it}, {branch: Apply it}]
    expect:
      status: completed
      path: [inspect, draft, approve, draft, approve, apply, all-green, verify, report]

  - name: The tests fail afterwards
    inputs:
      change: Add an index on the date of an order
    steps:
      approve: [{branch: Apply it}]
      all-green: [{failed: true}]
    expect:
      status: failed
      path: [inspect, draft, approve, apply, all-green, explain]
