import type { ReactNode } from 'react';
import { choiceFor, type PhaseQuestion, type Review, type ReviewedPluginHook } from '../../../policy/review.ts';
import { nodesById } from '../../../workflow/flows.ts';
import { titleOf } from '../../../workflow/node.ts';
import { pluginHookKey } from '../../../workflow/plugin-hook.ts';
import { groupBy, patched } from '../../../workflow/values.ts';
import { useSettledWorkflow } from '../../store/settled.ts';
import { Field, Select } from '../../ui/Field.tsx';
import { toggled, useChoices } from './choices.ts';
import { PluginHookCard } from './PluginHookCard.tsx';
import styles from './Policy.module.css';
import { showStep } from './use-review.ts';

// The menu's value is `NO_CHOICE`, `NEW_STEP`, or `AFTER` followed by a step's id.
const NO_CHOICE = '';
const NEW_STEP = 'new';
const AFTER = 'after ';

export function PhaseHooks({ review }: { review: Review }): ReactNode {
  const hooksByPhase = groupBy(review.hooks, ({ phase }) => phase);
  return [...hooksByPhase].map(([phase, hooks]) => {
    const question = review.questions.find((other) => other.phase === phase);
    return (
      <section key={phase} className={styles.phase} aria-label={`Phase ${phase}`}>
        <header>
          <h3>{phase}</h3>
          {!question && <StepLinks hooks={hooks} />}
        </header>
        {question && <Question {...question} />}
        <ul>
          {hooks.map((hook) => (
            <PluginHookCard key={pluginHookKey(hook)} hook={hook} />
          ))}
        </ul>
      </section>
    );
  });
}

function StepLinks({ hooks }: { hooks: ReviewedPluginHook[] }): ReactNode {
  const nodes = nodesById(useSettledWorkflow());
  const stepIds = new Set(hooks.flatMap(({ nodeIds }) => nodeIds));
  const steps = [...stepIds].flatMap((id) => nodes.get(id) ?? []);
  return steps.map((step) => (
    <button key={step.id} type="button" className={styles.step} onClick={() => showStep(step.id)}>
      after “{titleOf(step)}”
    </button>
  ));
}

/** Says why the place that the user chose in the menu could not be used. */
function refusalOf(choice: string): string {
  if (choice === NEW_STEP) return 'There is no place for a new step. First connect the start to an end.';
  return 'The step that you chose no longer fits. Choose again.';
}

/** Asks where to put the hooks of a phase that no step has. */
function Question({ phase, steps, answered }: PhaseQuestion): ReactNode {
  const { steps: stepsByPhase, addPhases } = useChoices();

  function currentChoice(): string {
    const stepId = choiceFor(stepsByPhase, phase);
    if (stepId !== undefined) return AFTER + stepId;
    return addPhases.includes(phase) ? NEW_STEP : NO_CHOICE;
  }

  function answer(choice: string): void {
    const chosenStepId = choice.startsWith(AFTER) ? choice.slice(AFTER.length) : undefined;
    useChoices.setState({
      steps: patched(stepsByPhase, { [phase]: chosenStepId }),
      addPhases: toggled(addPhases, phase, choice === NEW_STEP),
    });
  }

  const value = currentChoice();
  // The user has chosen a place, but the review still has the question as open, so it could not use that place.
  const isRefused = value !== NO_CHOICE && !answered;
  const error = isRefused ? refusalOf(value) : undefined;
  return (
    <div className={answered ? undefined : styles.question}>
      <Field label={`No step has the ${phase} phase. Where do these hooks go?`} error={error}>
        <Select value={value} onChange={({ target }) => answer(target.value)}>
          <option value={NO_CHOICE}>Choose a place</option>
          <option value={NEW_STEP}>Add the phase as a new step</option>
          {steps.map(({ id, title }) => (
            <option key={id} value={AFTER + id}>
              After “{title}”
            </option>
          ))}
        </Select>
      </Field>
    </div>
  );
}
