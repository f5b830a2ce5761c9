name: mcp-chrome-devtools
description: Checks a page in a real browser, through Chrome DevTools.
version: 1.0.0
type: mcp

mcp_config:
  server_name: chrome-devtools
  setup: Its command is npx -y chrome-devtools-mcp.
  read_only_tools:
    - wait_for
    - list_console_messages
    - get_console_message
    - list_network_requests
    - performance_analyze_insight

hooks:
  - name: ui-validation
    description: Open the changed page, read its snapshot and take a screenshot. Confirm that it shows what the task asked for.
    mcp_tools: [navigate_page, take_snapshot, take_screenshot]
    inputs: [url]
    outputs: [screenshot, defects]
    workflow_phases: [validate]
    validation:
      mandatory: true
      reason: Only a browser shows whether a page renders.
      failure_criteria: The page does not load, or something that the task asked for is absent or broken.

  - name: console-check
    description: Read the console messages of the changed page, and report every error.
    mcp_tools: [list_console_messages]
    inputs: ["types: [error, warn]"]
    outputs: [errors, warnings]
    workflow_phases: [validate]
    validation:
      mandatory: true
      reason: A page can look right and still throw.
      failure_criteria: The console holds an error.

  - name: network-check
    description: List the requests that the changed page made, and report each one that failed.
    mcp_tools: [list_network_requests]
    outputs: [failed_requests]
    workflow_phases: [validate]
    validation:
      mandatory: true
      reason: A failed request often leaves no mark on the page.
      failure_criteria: A request failed, or was answered with an unexpected status of 400 or above.

  - name: e2e-test
    description: Go through the changed flow as a user would, and report the first step that misbehaves.
    mcp_tools: [navigate_page, take_snapshot, click, fill, wait_for]
    inputs: [url, scenario]
    outputs: [result]
    workflow_phases: [validate]

  - name: performance-audit
    description: Record a trace of the changed page as it loads, and report its Core Web Vitals and what slows it most.
    mcp_tools: [navigate_page, performance_start_trace, performance_stop_trace, performance_analyze_insight]
    inputs: [url]
    outputs: [web_vitals, insights]
    workflow_phases: [validate]

  - name: accessibility-check
    description: Audit the changed page with Lighthouse, and report its accessibility findings.
    mcp_tools: [navigate_page, lighthouse_audit]
    inputs: [url]
    outputs: [findings]
    workflow_phases: [validate]

auto_triggers:
  keywords:
    - trigger: [ui, component, page, form, button, frontend]
      hooks: [ui-validation, console-check, network-check]
      mandatory: true
    - trigger: [e2e, end to end, user flow]
      hooks: [e2e-test]
    - trigger: [performance, web vitals, lcp]
      hooks: [performance-audit]
    - trigger: [accessibility, a11y, aria, screen reader]
      hooks: [accessibility-check]
