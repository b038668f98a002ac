import { coalesce } from '../common/coalesce';
import type {
  AttachParams,
  AttachPreview,
  AttachResult,
  CheckParams,
  CheckResult,
  ChooseParams,
  Problem,
} from '../protocol';
import { problemOf } from '../sidecar/errors';
import type { Change, DraftState } from './messages';

export interface Attacher {
  choose(params: ChooseParams): Promise<unknown>;
  preview(params: AttachParams): Promise<AttachPreview>;
  check(params: CheckParams): Promise<CheckResult>;
  post(previewId: string): Promise<AttachResult>;
}

/** What a preview is of. It holds no tick, so asking for it again undoes nothing that was chosen elsewhere. */
export type Subject = Pick<AttachParams, 'folder' | 'branch' | 'tickedOnly' | 'pullRequest' | 'repo'>;

type Ticks = Omit<ChooseParams, 'folder' | 'branch' | 'previewId'>;

/** A comment that the user is shaping. Only a preview that shows every change so far can be posted. */
export class Draft {
  private preview?: AttachPreview;
  private previewFailure?: Problem;
  private postFailure?: Problem;
  private renewal?: string;
  private posted?: AttachResult;
  private posting = false;
  private changesMade = 0;
  private changesShown = 0;
  private unsaved: Ticks[] = [];
  private saving: Promise<Problem | undefined> = Promise.resolve(undefined);
  private readonly load = coalesce(() => this.loadPreview());

  /** Makes the preview again, if something that it rests on has changed on this machine. */
  readonly check = coalesce(() => this.renewIfVoid(false));
  /** The same, and for a comment that has changed on the forge. */
  readonly checkForge = coalesce(() => this.renewIfVoid(true));

  constructor(
    private subject: Subject,
    private readonly attacher: Attacher,
    private readonly onChange: () => void,
  ) {}

  get state(): DraftState {
    const { preview, posted, renewal } = this;
    const previewing = this.changesShown < this.changesMade;
    const busy = this.posting ? 'posting' : previewing ? 'previewing' : undefined;
    const obstacle = this.previewFailure ?? preview?.problem ?? undefined;
    const hasComment = !!preview?.pullRequest && preview.comments.length > 0;
    return {
      preview,
      posted,
      busy,
      renewal,
      outdated: previewing || !!this.previewFailure,
      problem: obstacle ?? this.postFailure,
      canPost: hasComment && !busy && !obstacle && !posted,
    };
  }

  /** Resolves with why the latest ticks could not be saved, if they could not. */
  get saveFailure(): Promise<Problem | undefined> {
    return this.saving;
  }

  /** Ticks are sent to be saved before this returns, however long an earlier preview may take. */
  change({ pullRequest, repo, ...ticks }: Change = {}): Promise<void> {
    if (pullRequest !== undefined) {
      this.subject = { ...this.subject, pullRequest, repo };
    }
    if (Object.keys(ticks).length > 0) {
      this.unsaved.push(ticks);
    }
    if (this.unsaved.length > 0) {
      this.saving = this.save();
    }
    return this.posting || this.posted ? Promise.resolve() : this.renew(undefined);
  }

  /** `previewId` is the one that the user was looking at. */
  async post(previewId: string): Promise<void> {
    if (!this.state.canPost || previewId !== this.preview?.id) {
      return;
    }
    this.posting = true;
    this.postFailure = this.renewal = undefined;
    this.onChange();
    try {
      this.posted = await this.attacher.post(previewId);
    } catch (error) {
      this.postFailure = problemOf(error);
    }
    this.posting = false;
    this.onChange();
    await this.check();
  }

  /** Those that are not known to be saved are sent again, in order, so that a failure loses nothing. */
  private async save(): Promise<Problem | undefined> {
    const sent = [...this.unsaved];
    const ticks = sent.reduce((all, { choices = [], ...rest }) => ({
      ...all,
      ...rest,
      choices: [...(all.choices ?? []), ...choices],
    }));
    const { folder, branch } = this.subject;
    try {
      await this.attacher.choose({ ...ticks, folder, ...(branch && { branch }), previewId: this.preview?.id });
    } catch (error) {
      return problemOf(error);
    }
    this.unsaved = this.unsaved.filter((each) => !sent.includes(each));
    return undefined;
  }

  private async renewIfVoid(askForge: boolean): Promise<void> {
    const { preview, busy, posted } = this.state;
    if (busy || posted) {
      return;
    }
    if (!preview || this.previewFailure) {
      // Other failures wait for Try Again, since repeating them could keep the forge busy.
      if (this.previewFailure?.kind === 'localOnly') {
        void this.change();
      }
      return;
    }
    // Posting checks again, so a check that fails lets nothing out.
    const result = await this.attacher.check({ previewId: preview.id, askForge }).catch(() => undefined);
    if (result?.void && this.preview === preview && !this.state.busy && !this.posted) {
      void this.renew(`${this.postFailure ? 'Posting stopped. ' : ''}${result.void}, so the preview was made again.`);
    }
  }

  private renew(reason: string | undefined): Promise<void> {
    this.changesMade++;
    this.postFailure = undefined;
    this.renewal = reason;
    this.onChange();
    return this.load();
  }

  private async loadPreview(): Promise<void> {
    const changes = this.changesMade;
    let failure = await this.saving;
    if (!failure) {
      try {
        this.preview = await this.attacher.preview(this.subject);
      } catch (error) {
        failure = problemOf(error);
      }
    }
    this.previewFailure = failure;
    this.changesShown = changes;
    this.onChange();
    if (!failure) {
      void this.check(); // Something may have changed while it was being made.
    }
  }
}
