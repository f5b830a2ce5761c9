policies:
  - id: "12.2"
    description: Every UI change is checked in a browser
    triggers: [ui, component, page, form, button, frontend]
    plugin: mcp-chrome-devtools
    hooks: [ui-validation, console-check, network-check]
    phase: validate
    failure_mode: fail_workflow

  - id: "12.1"
    description: Every database change gets a security audit
    triggers: [database, migration, schema, supabase]
    plugin: mcp-supabase
    hooks: [security-audit]
    phase: validate
    failure_mode: fail_workflow

required_after:
  - hook: mcp-supabase/security-audit
    after: mcp-supabase/database-migration
