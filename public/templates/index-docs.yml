scenarios:
  - name: Two documents are indexed
    steps:
      list: [{output: "docs/install.md\ndocs/usage.md"}]
      read-start: [{output: "# Installing"}, {output: "# Usage"}]
    expect:
      status: completed
      path: [list, docs, read-start, read-start, write-index]

  - name: A document cannot be read
    steps:
      list: [{output: docs/install.md}]
      read-start: [{failed: true}]
    expect:
      status: failed
      path: [list, docs, read-start]

  - name: The folder has no documents
    steps:
      list: [{exitCode: 1}]
    expect:
      status: failed
      path: [list]
