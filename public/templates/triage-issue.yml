scenarios:
  - name: A bug
    inputs:
      issue: Saving an empty file crashes the app
    steps:
      read: [{output: {kind: bug}}]
    expect:
      status: completed
      path: [read, kind, reproduce, reply]

  - name: A request
    inputs:
      issue: Please add a dark theme
    steps:
      read: [{output: {kind: request}}]
    expect:
      status: completed
      path: [read, kind, size, reply]

  - name: A question
    inputs:
      issue: Where are the settings kept?
    steps:
      read: [{output: {kind: question}}]
    expect:
      status: completed
      path: [read, kind, answer, reply]
