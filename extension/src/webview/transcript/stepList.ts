import type { Step } from '../../protocol';
import { element } from '../dom';
import { cover } from './covers';
import { runKey, stepKey, stepsPerRun } from './keys';
import { reserveSteps, whenNear } from './lazy';
import { redraw } from './parts';
import { drawStep, type ChatContext } from './step';

/** A turn's steps, in runs that are built as they come near, since one turn may hold thousands. */
export class StepList {
  readonly element = element('div', { className: 'steps' });
  private readonly runs: Run[] = [];

  constructor(
    private readonly key: string,
    private readonly chat: ChatContext,
  ) {}

  update(steps: Step[]): void {
    const count = Math.ceil(steps.length / stepsPerRun);
    for (const run of this.runs.splice(count)) {
      run.element.remove();
    }
    for (let i = 0; i < count; i++) {
      const run = (this.runs[i] ??= this.addRun(i));
      run.update(steps.slice(i * stepsPerRun, (i + 1) * stepsPerRun));
    }
  }

  private addRun(index: number): Run {
    const run = new Run(this.key, index, this.chat);
    this.element.append(run.element);
    return run;
  }
}

class Run {
  readonly element = element('div', { className: 'run unbuilt' });
  private readonly drawn: { json: string; element: HTMLElement }[] = [];
  private steps: Step[] = [];
  private wanted: boolean;

  constructor(
    private readonly turn: string,
    private readonly index: number,
    private readonly chat: ChatContext,
  ) {
    this.wanted = index === 0 || chat.short;
    cover(this.element, runKey(turn, index), () => this.draw());
  }

  update(steps: Step[]): void {
    this.steps = steps;
    reserveSteps(this.element, steps.length);
    if (this.wanted) {
      this.draw();
    } else {
      whenNear(this.element, () => this.draw());
    }
  }

  /** Touches only the steps that changed, which keeps the selection and the scroll position in the others. */
  private draw(): void {
    const { steps } = this;
    this.wanted = true;
    this.element.classList.remove('unbuilt');
    for (const gone of this.drawn.splice(steps.length)) {
      gone.element.remove();
    }
    steps.forEach((step, i) => {
      const json = JSON.stringify(step);
      const old = this.drawn[i];
      if (old?.json !== json) {
        const fresh = drawStep(step, stepKey(this.turn, this.index * stepsPerRun + i), this.chat);
        this.drawn[i] = { json, element: old ? redraw(old.element, fresh) : this.element.appendChild(fresh) };
      }
    });
  }
}
