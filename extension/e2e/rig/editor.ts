import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { chromium, type Browser, type FrameLocator, type Locator, type Page } from 'playwright-core';
import { CodeServer } from './codeServer';
import { briefly, eventually, findChromium, patienceMs } from './process';
import type { World } from './world';

export interface EditorOptions {
  folder: string;
  settings?: Record<string, unknown>;
  /** Names the folder that the editor keeps its extensions under. */
  serverFolder?: string;
  /** Added to the world's environment. Undefined takes a variable away. */
  env?: NodeJS.ProcessEnv;
  /** Also installs the stand-in for GitHub Pull Requests. */
  withPullRequests?: boolean;
}

const themes = {
  dark: { workbenchClass: 'vs-dark', colorScheme: 'dark', forcedColors: 'none' },
  light: { workbenchClass: 'vs', colorScheme: 'light', forcedColors: 'none' },
  'high-contrast': { workbenchClass: 'hc-black', colorScheme: 'dark', forcedColors: 'active' },
  'high-contrast-light': { workbenchClass: 'hc-light', colorScheme: 'light', forcedColors: 'active' },
} as const;
type Theme = keyof typeof themes;

const shownWebviews = 'iframe.webview.ready:visible';
const loopbackOnly = [
  '--disable-gpu',
  '--disable-quic',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

/** The editor as a user sees it, in Chromium. */
export class Editor {
  private constructor(
    readonly page: Page,
    readonly server: CodeServer,
    private readonly address: string,
  ) {}

  /** Installs the package in a fresh editor and opens a folder. The editor ends with the world. */
  static async start(world: World, options: EditorOptions): Promise<Editor> {
    const { folder, settings = {}, env, serverFolder = '', withPullRequests } = options;
    const server = new CodeServer(join(world.scratchFolder('editor'), serverFolder), { ...world.env, ...env });
    world.onClose(() => server.stop());
    server.configure(settings);
    await server.install({ withPullRequests });
    const address = await server.start();
    const browser = await chromium.launch({ executablePath: findChromium(), args: loopbackOnly });
    world.onClose(() => browser.close());
    const editor = new Editor(await newPage(browser), server, address);
    await editor.openFolder(folder);
    return editor;
  }

  async openFolder(folder: string): Promise<void> {
    await this.page.goto(`${this.address}?folder=${encodeURIComponent(folder)}`);
    await this.page.locator('.monaco-workbench .activitybar').waitFor();
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent('load'), this.run('Developer: Reload Window')]);
  }

  async closeTabs(): Promise<void> {
    await this.run('View: Close All Editor Groups');
    await this.tab(/./).first().waitFor({ state: 'detached' });
  }

  /** Shows Backstory's sidebar. */
  openView(): Promise<void> {
    return this.run('Backstory: Show Chats');
  }

  async widenSidebar(pixels: number): Promise<void> {
    const edge = await this.sidebar.evaluate((element) => element.getBoundingClientRect().right);
    const { mouse } = this.page;
    await mouse.move(edge, 400);
    await mouse.down();
    await mouse.move(edge + pixels, 400);
    await mouse.up();
  }

  get sidebar(): Locator {
    return this.page.locator('.part.sidebar');
  }

  row(name: string | RegExp): Locator {
    return this.sidebar.getByRole('treeitem', { name });
  }

  /** Runs a command from the palette, by its title there, such as "Backstory: Sync to Opik". */
  async run(title: string): Promise<void> {
    await this.quickOpen(`>${title}`, title);
  }

  /** Types into the box at the top, and picks a row. */
  async quickOpen(typed: string, row: string): Promise<void> {
    await this.untilUndisturbed(async () => {
      await this.page.locator('.command-center').click(briefly);
      await this.quickInput.fill(typed, briefly);
      await this.pickable(row).click(briefly);
    });
  }

  /** A palette or a menu closes when a tab that was still opening takes the focus. A user then opens it again. */
  async untilUndisturbed<T>(gesture: () => Promise<T>): Promise<T> {
    return eventually(() =>
      gesture().catch(async (error: unknown) => {
        await this.page.keyboard.press('Escape');
        throw error;
      }),
    );
  }

  get quickInput(): Locator {
    return this.page.locator('.quick-input-box input');
  }

  async pick(text: string | RegExp): Promise<void> {
    await this.pickable(text).click();
  }

  private pickable(text: string | RegExp): Locator {
    return this.page.locator('.quick-input-list .monaco-list-row', { hasText: text }).first();
  }

  /** A message in the corner. */
  toast(text: string | RegExp): Locator {
    return this.page.locator('.notification-toast', { hasText: text });
  }

  clearMessages(): Promise<void> {
    return this.run('Notifications: Clear All Notifications');
  }

  /** A modal question. */
  get dialog(): Locator {
    return this.page.locator('.monaco-dialog-box');
  }

  tab(name: string | RegExp): Locator {
    return this.page.locator('.part.editor').getByRole('tab', { name });
  }

  /** The page of the one webview that is showing. */
  get webview(): FrameLocator {
    return this.page.frameLocator(shownWebviews).frameLocator('#active-frame');
  }

  /** Saves dist/screenshots/<name>-<theme>.png in each theme. */
  async screenshot(name: string, inThemes: Theme[] = ['dark', 'light']): Promise<void> {
    for (const theme of inThemes) {
      await this.useTheme(theme);
      await this.page.screenshot({ path: join('dist/screenshots', `${name}-${theme}.png`), animations: 'disabled' });
    }
  }

  /** Resolves when the workbench and its webviews have taken the theme. */
  async useTheme(theme: Theme): Promise<void> {
    const { workbenchClass, ...media } = themes[theme];
    await this.page.emulateMedia(media);
    await this.page.locator(`.monaco-workbench.${workbenchClass}`).waitFor();
    for (const frame of await this.page.locator(shownWebviews).all()) {
      const body = frame
        .contentFrame()
        .frameLocator('#active-frame')
        .locator(`body[data-vscode-theme-kind="vscode-${theme}"]`);
      await body.waitFor({ state: 'attached' });
    }
  }

  /** The ids of the sidecars that this editor started. */
  sidecarPids(): number[] {
    const table = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,pgid=,args='], { encoding: 'utf8' });
    const sidecars = [...table.matchAll(/^\s*(\d+)\s+(\d+)\s.*backstory serve/gm)];
    return sidecars.filter(([, , group]) => Number(group) === this.server.group).map(([, pid]) => Number(pid));
  }
}

async function newPage(browser: Browser): Promise<Page> {
  const page = await browser.newPage({
    viewport: { width: 1360, height: 860 },
    locale: 'en-US',
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  page.setDefaultTimeout(patienceMs);
  return page;
}
