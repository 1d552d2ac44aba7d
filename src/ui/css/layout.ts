/** Every colour is mixed from the host's text colour, so light and dark follow the page with no script. */
export const LAYOUT_STYLE = `
.wheredeck {
  --wd-line: color-mix(in srgb, currentColor 18%, transparent);
  --wd-faint: color-mix(in srgb, currentColor 7%, transparent);
  --wd-muted: color-mix(in srgb, currentColor 68%, transparent);
  --wd-accent: color-mix(in srgb, #4c7be8 88%, currentColor);
  --wd-bad: color-mix(in srgb, #f0443a 76%, currentColor);
  --wd-tint: color-mix(in srgb, #4c7be8 20%, transparent);
  --wd-paper: var(--jp-layout-color0, var(--vscode-editor-background, oklch(from currentColor clamp(.2, (.6 - l) * 1000, 1) 0 0)));
  --wd-mono: var(--jp-code-font-family, ui-monospace, Menlo, Consolas, monospace);
  --wd-icon: 26px;
  container: wheredeck / inline-size; position: relative; isolation: isolate; display: flex; flex-direction: column; width: 100%; min-width: 240px;
  box-sizing: border-box; border: 1px solid var(--wd-line); border-radius: 8px; overflow: hidden; text-align: left;
  color: var(--jp-ui-font-color1, var(--vscode-editor-foreground, inherit));
  font: 12px/1.5 var(--jp-ui-font-family, system-ui, sans-serif);
}
.wheredeck * { box-sizing: border-box; }
.wheredeck:fullscreen { border: 0; border-radius: 0; background: var(--wd-paper); }
.wheredeck:fullscreen canvas { touch-action: none !important; }
.wheredeck:fullscreen .wheredeck-picture { flex: 1; height: auto !important; }
.wheredeck [hidden] { display: none !important; }
.wheredeck button { margin: 0; padding: 0; border: 0; background: none; color: inherit; font: inherit; cursor: pointer; }
.wheredeck :focus-visible { outline: 2px solid var(--wd-accent); outline-offset: -2px; }
.wheredeck :is(.wheredeck-icon, .wheredeck-tabs button, .wheredeck-swatch, .wheredeck-action, .wheredeck-category):hover { background-color: var(--wd-faint); }
.wheredeck :is(.wheredeck-icon, .wheredeck-tabs button, .wheredeck-swatch):is([aria-pressed=true], [aria-expanded=true]) { background: var(--wd-tint); }
.wheredeck .wheredeck-icon { display: grid; place-items: center; flex: none; width: var(--wd-icon); height: var(--wd-icon); border-radius: 5px; }
.wheredeck .wheredeck-icon svg { width: 16px; height: 16px; fill: none; stroke: currentColor; stroke-width: 1.3; stroke-linecap: round; stroke-linejoin: round; }
.wheredeck .wheredeck-note { color: var(--wd-muted); }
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
.wheredeck .wheredeck-keyword { color: var(--wd-accent); font-weight: 700; -webkit-user-select: none; user-select: none; }

/* A panel follows its button in the document, and so in tab order. The grid puts it beside the picture if there is room. */
.wheredeck:has(> .wheredeck-body) { display: grid; grid-template: auto 1fr auto auto auto / minmax(0, 1fr) auto; }
.wheredeck .wheredeck-above { grid-area: 1 / 1 / auto / -1; min-width: 0; }
.wheredeck .wheredeck-body { grid-area: 2 / 1; position: relative; display: flex; flex-direction: column; }
.wheredeck .wheredeck-below { grid-area: 3 / 1 / auto / -1; min-width: 0; }
.wheredeck .wheredeck-side { grid-area: 4 / 1 / auto / -1; position: relative; height: 240px; border-top: 1px solid var(--wd-line); }
.wheredeck .wheredeck-side > * { position: absolute; inset: 0; overflow: hidden auto; scrollbar-width: thin; }
.wheredeck .wheredeck-bottom { grid-area: 5 / 1 / auto / -1; min-width: 0; border-top: 1px solid var(--wd-line); }
@container wheredeck (width >= 600px) {
  .wheredeck .wheredeck-body:not(:has([data-kind=none])) ~ .wheredeck-side {
    grid-area: 2 / 2; width: 248px; height: auto; border-top: 0; border-left: 1px solid var(--wd-line);
  }
}
.wheredeck:has([aria-invalid=true].wheredeck-clause) canvas { opacity: .6; transition: opacity .2s .4s; }
.wheredeck .wheredeck-notices { position: absolute; inset: 0 calc(var(--wd-icon) + 10px) auto 0; z-index: 3; pointer-events: none; }
.wheredeck .wheredeck-body:has([data-kind=plot]) .wheredeck-notices { top: calc(var(--wd-icon) - 4px); right: 0; }
.wheredeck .wheredeck-body:has([data-kind=none]) .wheredeck-notices { position: static; }
.wheredeck .wheredeck-messages > * {
  width: fit-content; margin: 8px; padding: 5px 10px; border: 1px solid var(--wd-line); border-radius: 6px;
  overflow-wrap: anywhere; font-size: 13px; pointer-events: auto;
}
.wheredeck :is(.wheredeck-messages > *, .wheredeck-tip, .wheredeck-partial, .wheredeck-buttons, .wheredeck-credit) {
  background: color-mix(in srgb, var(--wd-paper) 92%, transparent);
}
.wheredeck :is(.wheredeck-error, .wheredeck-hint, .wheredeck-legend, .wheredeck-partial, .wheredeck-params, .wheredeck-credit):empty { display: none; }
.wheredeck .wheredeck-error { color: var(--wd-bad); }
.wheredeck .wheredeck-error .wheredeck-note { margin-left: 12px; color: inherit; font-style: italic; }
.wheredeck .wheredeck-error button { margin-left: 12px; padding: 0 8px; border: 1px solid; border-radius: 4px; background: none; }
.wheredeck progress { position: absolute; inset: 0 0 auto; z-index: 4; width: 100%; height: 3px; border: 0; appearance: none; background: none; }
.wheredeck progress::-webkit-progress-bar { background: var(--wd-faint); }
.wheredeck progress::-webkit-progress-value { background: var(--wd-accent); }
.wheredeck progress::-moz-progress-bar { background: var(--wd-accent); }

.wheredeck .wheredeck-picture { position: relative; --wd-inset: 0; transition: color 1ms; }
.wheredeck .wheredeck-picture[data-kind=plot] { --wd-above-plot: 28px; --wd-inset: var(--wd-above-plot) 16px 40px 68px; }
.wheredeck .wheredeck-picture[data-kind=none] { display: none; }
/* On a narrow picture the selected row's card would cover its mark and the buttons, so it goes below. */
@container wheredeck (width < 600px) {
  .wheredeck .wheredeck-picture:not([data-kind=none]):has(.wheredeck-card) { margin-bottom: 200px; }
  .wheredeck .wheredeck-picture:not([data-kind=none]) .wheredeck-card {
    inset: 100% 0 auto auto; width: 100cqw; max-width: none; height: 200px; max-height: none; border-width: 1px 0 0; border-radius: 0; box-shadow: none;
  }
  .wheredeck .wheredeck-picture[data-kind=plot] .wheredeck-card { translate: 16px 40px; }
}
.wheredeck .wheredeck-frame { position: absolute; inset: var(--wd-inset); z-index: 1; -webkit-user-select: none; user-select: none; }
.wheredeck .wheredeck-under { position: absolute; inset: 0; z-index: -1; overflow: hidden; }
.wheredeck canvas, .wheredeck .wheredeck-outline { position: absolute; inset: 0; width: 100%; height: 100%; max-width: none; outline: 0; }
.wheredeck .wheredeck-axes { position: absolute; inset: var(--wd-inset); width: 1px; height: 1px; overflow: visible; }
.wheredeck .wheredeck-axes line { stroke: var(--wd-faint); }
.wheredeck .wheredeck-axes text { fill: var(--wd-muted); font-size: 11px; font-variant-numeric: tabular-nums; }
.wheredeck .wheredeck-axes .wheredeck-title { fill: currentColor; font-size: 12px; }
.wheredeck .wheredeck-buttons { position: absolute; right: 8px; bottom: 20px; display: flex; border: 1px solid var(--wd-line); border-radius: 6px; }
.wheredeck .wheredeck-buttons[data-tools] { inset: 8px 8px auto auto; display: grid; }
.wheredeck [data-kind=plot] .wheredeck-buttons { inset: calc(1px - var(--wd-above-plot)) 0 auto auto; display: flex; border: 0; background: none; }
.wheredeck [data-kind=plot] .wheredeck-buttons[data-tools] { right: calc(5 * var(--wd-icon) + 12px); display: flex; }
.wheredeck :is(.wheredeck-tip, .wheredeck-partial) { position: absolute; bottom: 8px; padding: 2px 8px; border-radius: 4px; pointer-events: none; }
.wheredeck .wheredeck-partial { left: 50%; translate: -50%; animation: wheredeck-appear .2s step-end; }
@keyframes wheredeck-appear { from { opacity: 0; } }
.wheredeck .wheredeck-basemap { position: absolute; inset: 0; pointer-events: none; }
.wheredeck .wheredeck-credit { position: absolute; right: 0; bottom: 0; max-width: 100%; padding: 0 6px; font-size: 11px; }
.wheredeck .wheredeck-credit a { color: inherit; text-decoration: underline; }
.wheredeck :is(.wheredeck-sketch, .wheredeck-sketch svg) { position: absolute; inset: 0; width: 100%; height: 100%; pointer-events: none; }
.wheredeck .wheredeck-sketch[role] { pointer-events: auto; cursor: crosshair; touch-action: none; }
.wheredeck .wheredeck-sketch path { fill: var(--wd-faint); fill-rule: evenodd; stroke: var(--wd-muted); stroke-width: 1.5; stroke-dasharray: 4 3; }
.wheredeck .wheredeck-tooltip {
  position: absolute; left: 0; top: 0; z-index: 2; display: grid; grid-template-columns: fit-content(12em) auto; gap: 0 12px;
  max-width: min(360px, 100%); margin: 0; padding: 6px 10px; overflow: hidden; overflow-wrap: anywhere; pointer-events: none; font-variant-numeric: tabular-nums;
}
.wheredeck .wheredeck-tooltip > * { float: none; width: auto; margin: 0; padding: 0; font-weight: 400; }
.wheredeck .wheredeck-tooltip dt { color: var(--wd-muted); }
.wheredeck .wheredeck-tip { left: 50%; bottom: calc(var(--wd-icon) + 28px); width: max-content; max-width: 90%; translate: -50%; opacity: 0; }

.wheredeck :is(.wheredeck-legend, .wheredeck-footer) {
  display: flex; flex-wrap: wrap; align-items: center; gap: 2px 14px; padding: 4px 12px; border-top: 1px solid var(--wd-line);
}
.wheredeck .wheredeck-status { flex: 1 1 auto; font-size: 13px; font-variant-numeric: tabular-nums; }
.wheredeck .wheredeck-status[data-stale] { opacity: .55; transition: opacity 0s .2s; }
.wheredeck .wheredeck-status[data-long] { flex-basis: 80%; }
.wheredeck .wheredeck-slice { display: flex; flex-wrap: wrap; align-items: center; gap: 4px; font-variant-numeric: tabular-nums; }
`;
