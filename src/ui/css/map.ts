/** The outline, lettering and furniture of a picture, and its legends. */
export const MAP_STYLE = `
.wheredeck .wheredeck-heading { padding: 9px 12px 5px; font-size: 16px; font-weight: 650; line-height: 1.3; overflow-wrap: anywhere; }
.wheredeck :is(.wheredeck-heading, .wheredeck-source):empty { display: none; }
.wheredeck .wheredeck-outline { z-index: -1; fill: var(--wd-faint); stroke: var(--wd-line); stroke-linejoin: round; overflow: hidden; will-change: opacity; }
.wheredeck :is(.wheredeck-outline svg, .wheredeck-labels, .wheredeck-places) { position: absolute; inset: 0; width: 100%; height: 100%; max-width: none; pointer-events: none; }
.wheredeck .wheredeck-borders { fill: none; stroke: color-mix(in srgb, currentColor 11%, transparent); }
.wheredeck .wheredeck-lakes { fill: var(--wd-paper); stroke: color-mix(in srgb, currentColor 11%, transparent); }
.wheredeck .wheredeck-places { z-index: -1; font-size: 10.5px; fill: color-mix(in srgb, currentColor 55%, transparent); }
.wheredeck .wheredeck-labels {
  font-size: 11px; font-weight: 500; fill: currentColor; paint-order: stroke; stroke-width: 3px; stroke-linejoin: round;
  stroke: color-mix(in srgb, var(--wd-paper) 80%, transparent);
}
.wheredeck .wheredeck-source { position: absolute; right: 6px; bottom: 2px; font-size: 10px; color: var(--wd-muted); pointer-events: none; }
.wheredeck .wheredeck-corner { position: absolute; left: 8px; bottom: 6px; display: flex; flex-direction: column; align-items: start; gap: 4px; max-width: calc(100% - 16px); pointer-events: none; }
.wheredeck .wheredeck-scale { display: flex; align-items: baseline; gap: 5px; padding: 0 4px; border-radius: 3px; font-size: 11px; color: var(--wd-muted); font-variant-numeric: tabular-nums; white-space: nowrap; }
.wheredeck .wheredeck-scale svg { flex: none; fill: none; stroke: currentColor; }
.wheredeck .wheredeck-position:not(:empty) { margin-left: 8px; }
.wheredeck .wheredeck-position:empty { display: none; }
.wheredeck .wheredeck-offer { padding: 2px 8px; border-radius: 5px; font-size: 11px; }
.wheredeck .wheredeck-offer button { margin-left: 6px; pointer-events: auto; }
.wheredeck button.wheredeck-offer { padding: 3px 10px; border: 1px solid var(--wd-line); font-size: 12px; pointer-events: auto; }
.wheredeck :is(.wheredeck-offer, button.wheredeck-offer, .wheredeck-scale) { background: color-mix(in srgb, var(--wd-paper) 75%, transparent); }

.wheredeck .wheredeck-swatch { display: inline-block; max-width: 16em; height: 24px; margin: 0 -6px; padding: 0 6px; border-radius: 5px; line-height: 24px; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.wheredeck .wheredeck-dot { display: inline-block; width: 9px; height: 9px; margin-right: 5px; border-radius: 50%; }
.wheredeck .wheredeck-chip { display: inline-block; width: 16px; height: 11px; margin: 0 5px -1px 0; border-radius: 2px; }
.wheredeck .wheredeck-ramp { position: relative; width: 320px; max-width: 100%; padding-bottom: 17px; font-size: 11px; }
.wheredeck .wheredeck-ramp > :not(.wheredeck-bar) { position: absolute; bottom: 0; white-space: nowrap; }
.wheredeck .wheredeck-bar { display: flex; width: 100%; height: 12px; margin-top: 4px; border-radius: 3px; overflow: hidden; }
.wheredeck :is(.wheredeck-band, .wheredeck-band > *) { flex: 1; display: flex; height: 100%; }
.wheredeck .wheredeck-bar:has([aria-pressed=true]) > [aria-pressed=false] { opacity: .3; }
.wheredeck button.wheredeck-band:is(:hover, :focus-visible) { opacity: .7; }
.wheredeck .wheredeck-sized { display: flex; flex-wrap: wrap; align-items: center; gap: 0 12px; min-height: 24px; }
.wheredeck .wheredeck-sized[data-shape=circle] { min-height: 46px; }
.wheredeck .wheredeck-sized:not(:first-child) { margin-left: auto; }
.wheredeck .wheredeck-sized > span { display: flex; align-items: center; gap: 4px; }
.wheredeck .wheredeck-sized path { fill: var(--wd-muted); }
.wheredeck .wheredeck-sized[data-shape=circle] path { fill: var(--wd-faint); stroke: var(--wd-muted); }
`;
