import { coalesce } from '../common/coalesce';
import type { AttachParams, AttachPreview, AttachResult, Problem } from '../protocol';
import { problemOf } from '../sidecar/errors';
import type { Change, DraftState } from './messages';

export interface Forge {
  preview(params: AttachParams): Promise<AttachPreview>;
  post(previewId: string): Promise<AttachResult>;
}

/** A comment that the user is shaping. Only a preview that shows every change so far can be posted. */
export class Draft {
  private preview?: AttachPreview;
  private previewFailure?: Problem;
  private postFailure?: Problem;
  private posted?: AttachResult;
  private posting = false;
  private changesMade = 0;
  private changesShown = 0;
  private readonly load = coalesce(() => this.loadPreview());

  constructor(
    private params: AttachParams,
    private readonly forge: Forge,
    private readonly onChange: () => void,
  ) {}

  get state(): DraftState {
    const { preview, posted } = this;
    const previewing = this.changesShown < this.changesMade;
    const busy = this.posting ? 'posting' : previewing ? 'previewing' : undefined;
    const obstacle = this.previewFailure ?? preview?.problem ?? undefined;
    const hasComment = !!preview?.pullRequest && preview.comments.length > 0;
    return {
      preview,
      posted,
      busy,
      problem: obstacle ?? this.postFailure,
      canPost: hasComment && !busy && !obstacle && !posted,
    };
  }

  /** Every change is sent again, in order, with each preview, so that a failed one loses nothing. */
  change({ choices = [], ...rest }: Change = {}): Promise<void> {
    if (this.posting || this.posted) {
      return Promise.resolve();
    }
    this.params = { ...this.params, ...rest, choices: [...(this.params.choices ?? []), ...choices] };
    this.changesMade++;
    this.postFailure = undefined;
    this.onChange();
    return this.load();
  }

  /** `previewId` is the one that the user was looking at. */
  async post(previewId: string): Promise<void> {
    if (!this.state.canPost || previewId !== this.preview?.id) {
      return;
    }
    this.posting = true;
    this.postFailure = undefined;
    this.onChange();
    try {
      this.posted = await this.forge.post(previewId);
    } catch (error) {
      this.postFailure = problemOf(error);
    }
    this.posting = false;
    this.onChange();
  }

  private async loadPreview(): Promise<void> {
    const changes = this.changesMade;
    try {
      this.preview = await this.forge.preview(this.params);
      this.previewFailure = undefined;
    } catch (error) {
      this.previewFailure = problemOf(error);
    }
    this.changesShown = changes;
    this.onChange();
  }
}
