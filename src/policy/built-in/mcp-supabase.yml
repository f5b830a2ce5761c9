name: mcp-supabase
description: Applies and audits changes to a Supabase database.
version: 1.0.0
type: mcp

mcp_config:
  server_name: supabase
  setup: Its command is npx -y @supabase/mcp-server-supabase, with SUPABASE_ACCESS_TOKEN in its environment.
  read_only_tools: [list_tables, list_migrations, get_advisors, generate_typescript_types]

hooks:
  - name: database-migration
    description: Apply the schema change of this task as one named migration, unless the list of migrations shows that it is applied.
    mcp_tools: [list_migrations, apply_migration]
    inputs: [project_id, name, query]
    outputs: [migration]
    workflow_phases: [execute]
    validation:
      mandatory: true
      reason: A schema change goes in as a migration, so that it is recorded.
      failure_criteria: The database refuses the migration.

  - name: security-audit
    description: Get the project's security advisories, and report each with the table or function that it concerns.
    mcp_tools: [get_advisors]
    inputs: [project_id, "type: security"]
    outputs: [advisories]
    workflow_phases: [validate]
    required_after: [database-migration]
    validation:
      mandatory: true
      reason: A table without row-level security is open to every client.
      failure_criteria: An advisory has the level ERROR, or a table that this task touched lacks row-level security.

  - name: type-generation
    description: Generate the TypeScript types of the schema, and update the project's copy of them if it has one.
    mcp_tools: [generate_typescript_types]
    inputs: [project_id]
    outputs: [types]
    workflow_phases: [execute]
    auto_trigger_after: [database-migration]

  - name: performance-audit
    description: Get the project's performance advisories, and report those about the tables that this task touched.
    mcp_tools: [get_advisors]
    inputs: [project_id, "type: performance"]
    outputs: [advisories]
    workflow_phases: [validate]

  - name: schema-inspection
    description: List the tables with their columns and keys, and sum up those that the task concerns.
    mcp_tools: [list_tables]
    inputs: [project_id]
    outputs: [tables]
    workflow_phases: [plan, load-context]

auto_triggers:
  keywords:
    - trigger: [database, db, migration, schema, supabase]
      hooks: [database-migration, security-audit]
      mandatory: true
    - trigger: [rls, row level security]
      hooks: [security-audit]
      mandatory: true
    - trigger: [slow query, query performance, database index]
      hooks: [performance-audit]
    - trigger: [column, foreign key]
      hooks: [schema-inspection]
