export const commas = (count: number): string => count.toLocaleString('en-US');

export const percent = (share: number): string => (Number.isNaN(share) ? '' : ` ${Math.floor(share * 100)}%`);

export const countText = (count: number, total: number): string => `${commas(count)} of ${commas(total)} rows`;

export const unplacedText = (rows: number): string =>
  rows > 0 ? `${commas(rows)} ${rows === 1 ? 'has' : 'have'} no position` : '';

export const statusLine = (...parts: unknown[]): string => parts.filter(Boolean).join(' · ');
