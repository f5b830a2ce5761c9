// PowerShell continues after a program fails, reports every failure as exit code 1, and keeps names such as $HOST for
// itself. So a command is rewritten before it runs, with PowerShell's own parser, which knows what is quoted.

/** It has no double quotes, which Windows PowerShell would drop from its command line. */
const LAUNCHER = `
$ErrorActionPreference = 'Stop';
try {
  . (& {
    $text = $env:RUNSHEET_COMMAND;
    $names = $env:RUNSHEET_VARIABLES -split ' ';
    $edits = [scriptblock]::Create($text).Ast.FindAll({ $true }, $true) | ForEach-Object {
      $kind = $_.GetType().Name;
      $start = $_.Extent.StartOffset;
      $end = $_.Extent.EndOffset;
      if ($kind -eq 'VariableExpressionAst' -and $names -contains $_.VariablePath.UserPath) {
        $name = @($names -eq $_.VariablePath.UserPath)[0];
        [pscustomobject]@{ At = $start; Length = $end - $start; Text = '\${env:' + $name + '}' }
      }
      $isLine = $_.Parent -and $_.Parent.GetType().Name -match '^(Named|Statement)BlockAst$';
      if ($isLine -and $kind -match '^(Pipeline|PipelineChain|AssignmentStatement)Ast$') {
        $after = '; if (-not $? -and $LASTEXITCODE) { exit $LASTEXITCODE }';
        if ($env:RUNSHEET_CHECKS_PIPES -and $_.PipelineElements.Count -gt 1) {
          [pscustomobject]@{ At = $start; Length = 0; Text = '$PSNativeCommandUseErrorActionPreference = $true; ' };
          $after += '; $PSNativeCommandUseErrorActionPreference = $false'
        }
        [pscustomobject]@{ At = $end; Length = 0; Text = $after }
      }
    };
    foreach ($edit in $edits | Sort-Object At, Length -Descending) {
      $text = $text.Remove($edit.At, $edit.Length).Insert($edit.At, $edit.Text)
    }
    [scriptblock]::Create($text)
  }) | Out-Default
} catch {
  if ($_.Exception.ExitCode) { exit $_.Exception.ExitCode }
  [Console]::Error.WriteLine($_);
  exit 1
}
exit 0`.replace(/\n\s*/g, ' ');

export interface ShellLaunch {
  program: string;
  args: string[];
  /** Added to the command's own variables. */
  env?: Record<string, string>;
}

/** `names` are the variables that `$NAME` reads from the environment, as it does in bash. */
export function powerShellCall(program: string, command: string, names: string[], checksPipes: boolean): ShellLaunch {
  return {
    program,
    args: ['-NoProfile', '-NonInteractive', '-Command', LAUNCHER],
    env: {
      RUNSHEET_COMMAND: command,
      RUNSHEET_VARIABLES: names.join(' '),
      RUNSHEET_CHECKS_PIPES: checksPipes ? 'yes' : '',
    },
  };
}
