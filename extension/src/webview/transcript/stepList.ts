import type { Step } from '../../protocol';
import { element } from '../dom';
import { reserveSteps, whenNear } from './lazy';
import { redraw } from './parts';
import { drawStep, type ChatContext } from './step';

const stepsPerRun = 40;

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
    const run = new Run(`${this.key}/${index}`, this.chat, index === 0 || this.chat.short);
    this.element.append(run.element);
    return run;
  }
}

class Run {
  readonly element = element('div', { className: 'run unbuilt' });
  private readonly drawn: { json: string; element: HTMLElement }[] = [];

  constructor(
    private readonly key: string,
    private readonly chat: ChatContext,
    private wanted: boolean,
  ) {}

  update(steps: Step[]): void {
    reserveSteps(this.element, steps.length);
    if (this.wanted) {
      this.draw(steps);
    } else {
      whenNear(this.element, () => this.draw(steps));
    }
  }

  /** Touches only the steps that changed, which keeps the selection and the scroll position in the others. */
  private draw(steps: Step[]): void {
    this.wanted = true;
    this.element.classList.remove('unbuilt');
    for (const gone of this.drawn.splice(steps.length)) {
      gone.element.remove();
    }
    steps.forEach((step, i) => {
      const json = JSON.stringify(step);
      const old = this.drawn[i];
      if (old?.json !== json) {
        const fresh = drawStep(step, `${this.key}/${i}`, this.chat);
        this.drawn[i] = { json, element: old ? redraw(old.element, fresh) : this.element.appendChild(fresh) };
      }
    });
  }
}
