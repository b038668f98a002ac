const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const dollars = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' });
const thisYear = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});
const otherYears = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function rounded(count: number): string {
  return compact.format(count);
}

export function cost(cents: number): string {
  return cents < 1 ? `< ${dollars.format(0.01)}` : dollars.format(cents / 100);
}

export function moment(time: string): string {
  const date = new Date(time);
  return (date.getFullYear() === new Date().getFullYear() ? thisYear : otherYears).format(date);
}

/** The first line of some text, cut so that a huge one costs nothing to lay out. */
export function firstLine(text: string): string {
  return /\S.{0,200}/u.exec(text)?.[0] ?? '';
}
