/** The rules for the editor, the controls and the panels that open on demand. */
export const PANEL_STYLE = `
.wheredeck .wheredeck-editor { flex: 1; min-width: 0; margin: -4px 0; white-space: pre-wrap; }
.wheredeck .wheredeck-editor .cm-editor { max-height: 9em; height: auto; outline: 0; background: none; color: inherit; font: inherit; }
.wheredeck .wheredeck-editor .cm-editor :is(.cm-scroller, .cm-content, .cm-line) {
  padding: 0; font: inherit; font-variant-ligatures: none; caret-color: currentColor; outline: 0;
}
.wheredeck .wheredeck-editor .cm-editor .cm-content { padding: 4px 0; }
.wheredeck .wheredeck-editor .cm-placeholder { color: var(--wd-muted); }
/* Not color, which Chromium does not mix again when the theme changes. */
.wheredeck .wheredeck-sql-keyword { -webkit-text-fill-color: color-mix(in srgb, #4c7be8 72%, currentColor); font-weight: 600; }
.wheredeck .wheredeck-sql-function { -webkit-text-fill-color: color-mix(in srgb, #a463f2 68%, currentColor); }
.wheredeck .wheredeck-sql-text { -webkit-text-fill-color: color-mix(in srgb, #2f9e5b 72%, currentColor); }
.wheredeck .wheredeck-sql-number { -webkit-text-fill-color: color-mix(in srgb, #e0780c 70%, currentColor); }
.wheredeck :is(.wheredeck-sql-param, .wheredeck-label) { -webkit-text-fill-color: color-mix(in srgb, #e5488f 70%, currentColor); font-weight: 600; }
.wheredeck .wheredeck-sql-comment { -webkit-text-fill-color: var(--wd-muted); font-style: italic; }
.wheredeck .wheredeck-fault { text-decoration: underline wavy #f0443a; text-decoration-skip-ink: none; text-underline-offset: 2px; }
.wheredeck :is(.wheredeck-editor .cm-tooltip, .wheredeck-popover, .wheredeck-tooltip) {
  border: 1px solid var(--wd-line); border-radius: 6px; background: var(--wd-paper); color: inherit; box-shadow: 0 4px 14px #0003;
}
.wheredeck .wheredeck-editor .cm-tooltip > ul { min-width: min(250px, 100cqw - 16px); max-width: min(700px, 100cqw - 16px); padding: 3px; max-height: 16em; font: 13px var(--wd-mono); }
.wheredeck .wheredeck-editor .cm-tooltip > ul > li { display: flex; justify-content: space-between; gap: 20px; padding: 3px 8px; border-radius: 4px; }
.wheredeck .wheredeck-editor .cm-tooltip > ul > li[aria-selected] { background: var(--wd-tint); color: inherit; }
.wheredeck .wheredeck-editor .cm-completionDetail { color: var(--wd-muted); font-style: normal; overflow: hidden; text-overflow: ellipsis; }

.wheredeck :is(input[type=text], input[type=search], select, summary, .wheredeck-action) {
  min-width: 0; width: auto; height: 24px; margin: 0; padding: 0 7px; border: 1px solid var(--wd-line); border-radius: 5px;
  background: none; color: inherit; font: inherit; font-variant-numeric: tabular-nums;
}
.wheredeck input::placeholder { color: var(--wd-muted); }
.wheredeck option { background: var(--wd-paper); }
.wheredeck input[aria-invalid=true] { border-color: var(--wd-bad); }
.wheredeck .wheredeck-params { display: flex; flex-wrap: wrap; gap: 4px 22px; padding: 5px 12px; border-bottom: 1px solid var(--wd-line); }
.wheredeck .wheredeck-param { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 6px; min-height: 26px; max-width: 100%; }
.wheredeck .wheredeck-label { font-family: var(--wd-mono); }
.wheredeck .wheredeck-chooser { position: relative; margin: 0; }
.wheredeck summary {
  display: block; padding-right: 22px !important; min-width: 8em; max-width: 20em; line-height: 23px; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; cursor: pointer;
}
.wheredeck summary::after { content: ''; position: absolute; top: 7px; right: 9px; padding: 2.5px; border: solid; border-width: 0 1.5px 1.5px 0; rotate: 45deg; }
.wheredeck .wheredeck-popover { position: absolute; top: 28px; z-index: 6; display: flex; flex-direction: column; gap: 4px; width: 200px; padding: 6px; }
.wheredeck .wheredeck-popover > input { flex: none; }
.wheredeck .wheredeck-options { max-height: 200px; overflow: auto; }
.wheredeck .wheredeck-options label { display: flex; align-items: center; gap: 6px; min-height: 24px; margin: 0; white-space: nowrap; cursor: pointer; }
.wheredeck .wheredeck-slider { display: inline-flex; align-items: center; }
.wheredeck .wheredeck-track {
  position: relative; width: 150px; height: 16px;
  background: linear-gradient(to right, var(--wd-line) var(--from), var(--wd-accent) var(--from) var(--to), var(--wd-line) var(--to)) center / calc(100% - 12px) 3px no-repeat;
}
.wheredeck .wheredeck-track input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; appearance: none; background: none; color: inherit; cursor: pointer; }
.wheredeck .wheredeck-track[data-thumbs="2"] input { pointer-events: none; }
${['-webkit-slider-thumb', '-moz-range-thumb']
  .map(
    thumb => `.wheredeck .wheredeck-track input::${thumb} {
  appearance: none; width: 12px; height: 12px; border: 0; border-radius: 50%; background: var(--wd-accent); cursor: ew-resize; pointer-events: auto;
}`
  )
  .join('\n')}

.wheredeck .wheredeck-tabs { display: flex; gap: 2px; margin-right: -6px; }
.wheredeck .wheredeck-tabs button { height: 24px; padding: 0 8px; border-radius: 5px; }
.wheredeck .wheredeck-form { display: flex; flex-direction: column; gap: 5px; padding: 12px; }
.wheredeck .wheredeck-form > * { flex: none; }
.wheredeck .wheredeck-setting { display: grid; grid-template-columns: 6.6em minmax(0, 1fr); align-items: center; gap: 4px 6px; }
.wheredeck .wheredeck-setting > :is(input[type=text], select) { grid-column: 2; width: 100%; min-width: 0; }
.wheredeck .wheredeck-setting[data-control=switch] { grid-template-columns: 1fr auto; }
.wheredeck .wheredeck-setting .wheredeck-mistake { grid-column: 1 / -1; }
.wheredeck .wheredeck-action { height: 28px; text-align: left; }
.wheredeck .wheredeck-mistake { color: var(--wd-bad); overflow-wrap: anywhere; }
.wheredeck pre { margin: 0; padding: 8px 12px; border: 0; overflow: auto; background: none; color: inherit; font: 12px/1.5 var(--wd-mono); }
.wheredeck .wheredeck-plan { max-height: 216px; white-space: pre; }
.wheredeck .wheredeck-code { padding: 8px; border-radius: 5px; background: var(--wd-faint); white-space: pre-wrap; overflow-wrap: anywhere; }

.wheredeck .wheredeck-column { padding: 8px 12px; border-bottom: 1px solid var(--wd-faint); }
.wheredeck :is(.wheredeck-heading, .wheredeck-ends, .wheredeck-category) { display: flex; justify-content: space-between; gap: 8px; white-space: nowrap; }
.wheredeck :is(.wheredeck-heading > *, .wheredeck-category > :first-child, .wheredeck-ends .wheredeck-note) { overflow: hidden; text-overflow: ellipsis; }
.wheredeck .wheredeck-heading { align-items: baseline; margin-bottom: 3px; }
.wheredeck .wheredeck-heading .wheredeck-note { flex-shrink: 20; font-size: 11px; }
.wheredeck .wheredeck-chart:empty { height: 62px; border-radius: 4px; background: var(--wd-faint); }
.wheredeck .wheredeck-histogram { cursor: crosshair; touch-action: pan-y; -webkit-user-select: none; user-select: none; }
.wheredeck .wheredeck-histogram svg { display: block; width: 100%; height: 46px; }
.wheredeck .wheredeck-all { fill: var(--wd-line); }
.wheredeck .wheredeck-matching { fill: var(--wd-accent); }
.wheredeck .wheredeck-brush { fill: var(--wd-tint); }
.wheredeck .wheredeck-ends { color: var(--wd-muted); font-size: 11px; }
.wheredeck .wheredeck-category {
  width: 100%; margin-top: 2px; padding: 0 5px; border-radius: 3px; font-variant-numeric: tabular-nums;
  background: linear-gradient(to right, color-mix(in srgb, var(--wd-accent) 36%, transparent) var(--matching, 0%), var(--wd-faint) 0 var(--all), transparent 0);
}
.wheredeck .wheredeck-category[aria-pressed=true] { box-shadow: inset 0 0 0 1px var(--wd-accent); font-weight: 600; }

.wheredeck .wheredeck-table { max-height: 228px; overflow: auto; overflow-anchor: none; scrollbar-width: thin; }
.wheredeck .wheredeck-table table {
  position: sticky; top: 0; width: auto; min-width: 100%; max-width: none; margin: 0; border-collapse: collapse; table-layout: auto;
  color: inherit; font: inherit; font-variant-numeric: tabular-nums;
}
.wheredeck .wheredeck-table :is(th, td) {
  height: 24px; max-width: 28em; padding: 0 12px; border: 0; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; text-align: left;
}
.wheredeck .wheredeck-table caption { caption-side: top; padding: 4px 8px; text-align: left; }
.wheredeck .wheredeck-table caption:empty { display: none; }
.wheredeck .wheredeck-table tr { background: none; }
.wheredeck .wheredeck-table tr:nth-child(odd) { background: color-mix(in srgb, currentColor 4%, transparent); }
.wheredeck .wheredeck-table thead tr { box-shadow: inset 0 -1px var(--wd-line); }
.wheredeck .wheredeck-table [data-number] { text-align: right; }
.wheredeck .wheredeck-table th.wheredeck-note { width: 0; font-weight: 400; text-align: right; }
`;
