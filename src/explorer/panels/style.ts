/** Every colour is mixed from the host's text colour, so light and dark follow the page with no script. */
export const STYLE = `
.wheredeck {
  --wd-line: color-mix(in srgb, currentColor 18%, transparent);
  --wd-faint: color-mix(in srgb, currentColor 7%, transparent);
  --wd-muted: color-mix(in srgb, currentColor 68%, transparent);
  --wd-accent: color-mix(in srgb, #4c7be8 88%, currentColor);
  --wd-bad: color-mix(in srgb, #f0443a 76%, currentColor);
  --wd-mono: var(--jp-code-font-family, ui-monospace, Menlo, Consolas, monospace);
  position: relative; isolation: isolate; display: flex; flex-direction: column; width: 100%; min-width: 240px;
  box-sizing: border-box; border: 1px solid var(--wd-line); border-radius: 8px; overflow: hidden; text-align: left;
  color: var(--jp-ui-font-color1, var(--vscode-editor-foreground, inherit));
  font: 12px/1.5 var(--jp-ui-font-family, system-ui, sans-serif);
}
.wheredeck * { box-sizing: border-box; }
.wheredeck button { font: inherit; color: inherit; cursor: pointer; margin: 0; }
.wheredeck .wheredeck-title { font-weight: 600; }

.wheredeck .wheredeck-where {
  display: flex; align-items: baseline; gap: 10px; margin: 0; padding: 9px 12px; cursor: text;
  border-bottom: 1px solid var(--wd-line); font: 14px/1.45 var(--wd-mono);
}
.wheredeck .wheredeck-where:focus-within { box-shadow: inset 0 -2px var(--wd-accent); }
.wheredeck .wheredeck-where:has([aria-invalid=true]) { box-shadow: inset 0 -2px var(--wd-bad); }
.wheredeck .wheredeck-name {
  flex: none; max-width: 12em; padding-left: 6px; border-left: 4px solid var(--wd-line); overflow: hidden;
  text-overflow: ellipsis; white-space: nowrap; font: 600 12px/1.3 var(--jp-ui-font-family, system-ui, sans-serif);
}
.wheredeck .wheredeck-keyword { color: var(--wd-accent); font-weight: 700; user-select: none; }
.wheredeck .wheredeck-clause {
  flex: 1; min-width: 0; max-height: 9em; margin: 0; padding: 0; border: 0; outline: 0; resize: none;
  field-sizing: content; background: none; color: inherit; font: inherit; font-variant-ligatures: none;
}
.wheredeck .wheredeck-clause::placeholder { color: inherit; opacity: .45; }
.wheredeck .wheredeck-clause:read-only { opacity: .65; }

.wheredeck .wheredeck-body { position: relative; }
.wheredeck .wheredeck-notices { position: absolute; inset: 0 0 auto; z-index: 3; }
.wheredeck .wheredeck-body:has([data-kind=none]) .wheredeck-notices { position: static; }
.wheredeck .wheredeck-messages > * {
  padding: 6px 12px; border-bottom: 1px solid var(--wd-line); overflow-wrap: anywhere; font-size: 13px;
}
.wheredeck :is(.wheredeck-messages > *, .wheredeck-tip, .wheredeck-partial, .wheredeck-buttons) {
  background: color-mix(in srgb, var(--jp-layout-color0, var(--vscode-editor-background, transparent)) 80%, transparent);
}
.wheredeck .wheredeck-messages > * { backdrop-filter: blur(16px); }
.wheredeck :is(.wheredeck-error, .wheredeck-hint, .wheredeck-legend, .wheredeck-partial):empty { display: none; }
.wheredeck .wheredeck-error { color: var(--wd-bad); }
.wheredeck .wheredeck-place { margin-left: 12px; background: none; color: inherit; font: 12px var(--wd-mono); white-space: pre-wrap; }
.wheredeck mark { background: color-mix(in srgb, currentColor 22%, transparent); color: inherit; text-decoration: underline wavy; }
.wheredeck .wheredeck-error button { margin-left: 12px; padding: 0 8px; border: 1px solid; border-radius: 4px; background: none; }
.wheredeck progress { position: absolute; inset: 0 0 auto; z-index: 4; width: 100%; height: 3px; border: 0; appearance: none; background: none; }
.wheredeck progress[hidden] { display: none; }
.wheredeck progress::-webkit-progress-bar { background: var(--wd-faint); }
.wheredeck progress::-webkit-progress-value { background: var(--wd-accent); }
.wheredeck progress::-moz-progress-bar { background: var(--wd-accent); }

.wheredeck .wheredeck-picture { position: relative; --wd-inset: 0; }
.wheredeck .wheredeck-picture[data-kind=plot] { --wd-inset: 28px 16px 40px 68px; }
.wheredeck .wheredeck-picture[data-kind=none] { display: none; }
.wheredeck .wheredeck-frame { position: absolute; inset: var(--wd-inset); z-index: 1; user-select: none; }
.wheredeck canvas, .wheredeck .wheredeck-outline { position: absolute; inset: 0; width: 100%; height: 100%; max-width: none; outline: 0; }
.wheredeck .wheredeck-outline { z-index: -1; fill: var(--wd-faint); stroke: var(--wd-line); stroke-linejoin: round; will-change: opacity; }
.wheredeck .wheredeck-axes { position: absolute; inset: var(--wd-inset); width: 1px; height: 1px; overflow: visible; }
.wheredeck .wheredeck-axes line { stroke: var(--wd-faint); }
.wheredeck .wheredeck-axes text { fill: var(--wd-muted); font-size: 11px; font-variant-numeric: tabular-nums; }
.wheredeck .wheredeck-axes .wheredeck-title { fill: currentColor; font-size: 12px; }
.wheredeck .wheredeck-buttons { position: absolute; right: 8px; bottom: 8px; display: grid; border: 1px solid var(--wd-line); border-radius: 6px; }
.wheredeck [data-kind=plot] .wheredeck-buttons { inset: -27px 0 auto auto; display: flex; border: 0; }
.wheredeck .wheredeck-buttons button { width: 26px; height: 26px; padding: 0; border: 0; background: none; font-size: 16px; line-height: 1; }
.wheredeck .wheredeck-buttons button:hover { background: var(--wd-faint); }
.wheredeck .wheredeck-buttons button:empty::before { content: ''; display: inline-block; width: 9px; height: 9px; border: 1.5px solid; border-radius: 2px; }
.wheredeck :is(.wheredeck-tip, .wheredeck-partial) { position: absolute; bottom: 8px; padding: 2px 8px; border-radius: 4px; pointer-events: none; }
.wheredeck .wheredeck-partial { left: 8px; }
.wheredeck .wheredeck-tip { left: 50%; translate: -50%; opacity: 0; }

.wheredeck :is(.wheredeck-legend, .wheredeck-footer) {
  display: flex; flex-wrap: wrap; align-items: center; gap: 2px 14px; padding: 6px 12px; border-top: 1px solid var(--wd-line);
}
.wheredeck .wheredeck-swatch { max-width: 16em; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.wheredeck .wheredeck-dot { display: inline-block; width: 9px; height: 9px; margin-right: 5px; border-radius: 50%; }
.wheredeck .wheredeck-ramp { display: flex; flex-wrap: wrap; justify-content: space-between; width: 320px; max-width: 100%; font-size: 11px; }
.wheredeck .wheredeck-bar { width: 100%; height: 8px; margin-top: 3px; border-radius: 2px; }
.wheredeck .wheredeck-sized { margin-left: auto; }
.wheredeck .wheredeck-status { flex: 1 1 auto; font-size: 13px; font-variant-numeric: tabular-nums; }
.wheredeck[data-state=busy] .wheredeck-status { opacity: .55; transition: opacity 0s .2s; }
.wheredeck .wheredeck-slice { display: flex; align-items: center; gap: 10px; font-variant-numeric: tabular-nums; }
.wheredeck .wheredeck-track {
  position: relative; width: 180px; height: 16px;
  background: linear-gradient(to right, var(--wd-line) var(--from), var(--wd-accent) var(--from) var(--to), var(--wd-line) var(--to)) center / calc(100% - 12px) 3px no-repeat;
}
.wheredeck .wheredeck-track input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; appearance: none; background: none; color: inherit; pointer-events: none; }
${['-webkit-slider-thumb', '-moz-range-thumb']
  .map(
    thumb => `.wheredeck .wheredeck-track input::${thumb} {
  appearance: none; width: 12px; height: 12px; border: 0; border-radius: 50%; background: var(--wd-accent); cursor: ew-resize; pointer-events: auto;
}`
  )
  .join('\n')}
`;
