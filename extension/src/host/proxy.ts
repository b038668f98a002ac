import type { Settings } from '../protocol';

/** The editor's proxy and its exceptions, which it applies to extensions but not to the programs that they start. */
export function proxySettings(userValue: (name: string) => unknown): Pick<Settings, 'proxy' | 'noProxy'> {
  const [proxy, noProxy] = [userValue('http.proxy'), userValue('http.noProxy')];
  return {
    proxy: typeof proxy === 'string' && proxy.trim() ? proxy.trim() : undefined,
    noProxy: Array.isArray(noProxy) ? noProxy.filter((host) => typeof host === 'string') : undefined,
  };
}
