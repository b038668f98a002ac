const minute = 60_000;
const hour = 60 * minute;
const day = 24 * hour;

const units = [
  { ms: 365 * day, short: 'y', long: 'year' },
  { ms: 30 * day, short: 'mo', long: 'month' },
  { ms: 7 * day, short: 'w', long: 'week' },
  { ms: day, short: 'd', long: 'day' },
  { ms: hour, short: 'h', long: 'hour' },
  { ms: minute, short: 'm', long: 'minute' },
] as const;

/** "3h" for a row, and "3 hours ago" for a tooltip or a screen reader. */
export function age(time: string, now: Date): { short: string; long: string } {
  const elapsed = now.getTime() - Date.parse(time);
  const unit = units.find(({ ms }) => elapsed >= ms);
  if (!unit) {
    return { short: 'now', long: 'just now' };
  }
  const n = Math.floor(elapsed / unit.ms);
  return { short: `${n}${unit.short}`, long: new Intl.RelativeTimeFormat('en').format(-n, unit.long) };
}

/** Groups a list that is sorted newest first, by the user's calendar. */
export function groupByAge<T extends { updatedAt: string | null }>(items: readonly T[], now: Date): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const period = item.updatedAt ? periodOf(new Date(item.updatedAt), now) : 'Undated';
    const group = groups.get(period) ?? [];
    group.push(item);
    groups.set(period, group);
  }
  return groups;
}

const recentPeriods = [
  { daysAgo: 0, name: 'Today' },
  { daysAgo: 1, name: 'Yesterday' },
  { daysAgo: 7, name: 'Previous 7 Days' },
  { daysAgo: 30, name: 'Previous 30 Days' },
];
const monthFormat = new Intl.DateTimeFormat('en', { month: 'long', year: 'numeric' });

function periodOf(time: Date, now: Date): string {
  const midnight = (daysAgo: number) => new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo);
  return recentPeriods.find(({ daysAgo }) => time >= midnight(daysAgo))?.name ?? monthFormat.format(time);
}
