/** A narrow window is given some width to be dragged by, and its grips lie outside that, so none covers another. */
export const TIMELINE_STYLE = `
.wheredeck .wheredeck-param:has(.wheredeck-timeline) { flex: 0 0 100%; }
.wheredeck .wheredeck-group { display: flex; align-items: center; gap: 4px; max-width: 100%; }
.wheredeck .wheredeck-group:has(.wheredeck-icon) { gap: 0; }
.wheredeck .wheredeck-pace { margin-left: auto; }
.wheredeck .wheredeck-pace label { display: flex; align-items: center; gap: 4px; margin: 0; }
.wheredeck .wheredeck-group button[aria-disabled=true] { opacity: .4; cursor: default; }
.wheredeck .wheredeck-timeline { --wd-grip: 10px; --wd-least: 10px; flex: 1 0 100%; margin: 0 -12px; padding: 2px calc(var(--wd-grip) / 2 + 7px) 0; overflow: clip; }
.wheredeck .wheredeck-time-track { position: relative; padding-top: 48px; cursor: crosshair; touch-action: pan-y; -webkit-user-select: none; user-select: none; }
.wheredeck :is(.wheredeck-time-track > svg, .wheredeck-shade, .wheredeck-window) { position: absolute; top: 0; height: 48px; }
.wheredeck .wheredeck-time-track > svg { left: 0; width: 100%; }
.wheredeck :is(.wheredeck-shade, .wheredeck-window) { translate: -50%; }
.wheredeck .wheredeck-shade { min-width: 1px; background: color-mix(in srgb, var(--wd-accent) 14%, transparent); box-shadow: inset 0 0 0 1px var(--wd-accent); }
.wheredeck .wheredeck-window { min-width: var(--wd-least); cursor: grab; }
.wheredeck .wheredeck-grip { position: absolute; top: 0; right: 100%; width: var(--wd-grip); height: 100%; cursor: ew-resize; }
.wheredeck .wheredeck-grip[data-part=end] { left: 100%; scale: -1 1; }
.wheredeck .wheredeck-grip::after { content: ''; position: absolute; inset: 12px 0 12px auto; width: 6px; border-radius: 4px 0 0 4px; background: var(--wd-accent); }
.wheredeck .wheredeck-grip[data-away] { opacity: 0; pointer-events: none; }
.wheredeck .wheredeck-window input { position: absolute; inset: 0; width: 100%; min-width: var(--wd-least); height: 100%; margin: 0; opacity: 0; pointer-events: none; }
.wheredeck :is(.wheredeck-window, .wheredeck-grip):has(> :focus-visible) { opacity: 1; outline: 2px solid currentColor; border-radius: 2px; }
.wheredeck .wheredeck-time-axis { position: relative; height: 18px; border-top: 1px solid var(--wd-line); overflow: hidden; color: var(--wd-muted); font-size: 11px; cursor: grab; }
.wheredeck .wheredeck-time-axis span { position: absolute; top: 0; padding-left: 3px; border-left: 1px solid var(--wd-line); white-space: nowrap; }
@media (pointer: coarse) {
  .wheredeck .wheredeck-timeline { --wd-grip: 44px; --wd-least: 44px; }
  .wheredeck .wheredeck-time-axis { height: 28px; }
}
`;
