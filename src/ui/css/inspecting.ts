/** The rules for the selected row, the table's sorting and the charts' figures. */
export const INSPECTING_STYLE = `
.wheredeck .wheredeck-link { text-decoration: underline dotted; text-underline-offset: 3px; }
.wheredeck .wheredeck-link:hover { color: var(--wd-accent); }
.wheredeck .wheredeck-selection { position: absolute; inset: var(--wd-inset, 0); z-index: 1; pointer-events: none; }
.wheredeck .wheredeck-picture[data-kind=none]:has(.wheredeck-card) { display: block; height: auto !important; }
.wheredeck [data-kind=none] > :not(.wheredeck-selection) { display: none; }
.wheredeck [data-kind=none] :is(.wheredeck-selection, .wheredeck-card) { position: static; max-height: 300px; }
.wheredeck [data-kind=none] .wheredeck-card { margin: 8px; }
.wheredeck .wheredeck-selected { position: absolute; inset: 0; width: 100%; height: 100%; fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round; }
.wheredeck .wheredeck-selected :first-child { stroke: var(--wd-paper); stroke-width: 5; }
.wheredeck .wheredeck-card {
  position: absolute; left: 8px; bottom: 8px; display: flex; flex-direction: column; width: 280px; max-width: calc(100% - 56px); max-height: min(300px, 70%);
  border: 1px solid var(--wd-line); border-radius: 6px; background: var(--wd-paper); box-shadow: 0 4px 14px #0003; pointer-events: auto;
}
.wheredeck .wheredeck-card header { display: flex; align-items: center; gap: 2px; padding: 2px 2px 2px 10px; border-bottom: 1px solid var(--wd-faint); white-space: nowrap; }
.wheredeck .wheredeck-card header > span { overflow: hidden; text-overflow: ellipsis; }
.wheredeck .wheredeck-card header .wheredeck-note { flex: 1; margin-left: 8px; }
.wheredeck .wheredeck-card > div { overflow: auto; scrollbar-width: thin; }
.wheredeck .wheredeck-card table { width: 100%; margin: 0; border-collapse: collapse; table-layout: auto; color: inherit; font: inherit; font-variant-numeric: tabular-nums; }
.wheredeck .wheredeck-card tr { background: none; }
.wheredeck .wheredeck-card tr:hover { background: var(--wd-faint); }
.wheredeck .wheredeck-card :is(th, td) { height: 24px; padding: 0 0 0 10px; border: 0; text-align: left; overflow-wrap: anywhere; }
.wheredeck .wheredeck-card th { max-width: 9em; color: var(--wd-muted); font-weight: 400; overflow-wrap: break-word; }
.wheredeck .wheredeck-card td > div { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 3; overflow: hidden; }
.wheredeck .wheredeck-card td:last-child { width: 0; padding: 0 2px; color: var(--wd-muted); white-space: nowrap; }
.wheredeck :is(.wheredeck-card td, .wheredeck-table) .wheredeck-icon { display: inline-grid; width: 24px; height: 24px; vertical-align: top; }

.wheredeck .wheredeck-table tbody tr { cursor: pointer; }
.wheredeck .wheredeck-table tbody tr[aria-selected=true] { background: var(--wd-tint); }
.wheredeck .wheredeck-table tbody th { position: relative; padding-left: 32px; }
.wheredeck .wheredeck-table tbody th .wheredeck-icon { position: absolute; left: 4px; top: 0; }
.wheredeck .wheredeck-table th button { height: 24px; vertical-align: top; }
.wheredeck .wheredeck-table[aria-busy=true] tbody { opacity: .55; transition: opacity 0s .2s; }
.wheredeck [aria-sort=ascending] button::after { content: ' ↑' / ''; }
.wheredeck [aria-sort=descending] button::after { content: ' ↓' / ''; }

.wheredeck .wheredeck-stats { display: grid; grid-template-columns: 1fr 1fr; gap: 0 14px; margin: 3px 0 0; font-size: 11px; font-variant-numeric: tabular-nums; }
.wheredeck .wheredeck-stats > * { display: flex; justify-content: space-between; gap: 6px; white-space: nowrap; }
.wheredeck .wheredeck-stats > :nth-child(n + 3) { grid-column: span 2; }
.wheredeck .wheredeck-stats :is(dt, dd) { float: none; width: auto; margin: 0; padding: 0; font-weight: 400; }
.wheredeck .wheredeck-stats dt { color: var(--wd-muted); }
`;
