/** Where the main pointer is a finger, what can be pressed is at least 44 pixels high. These rules come last. */
export const TOUCH_STYLE = `
@media (pointer: coarse) {
  .wheredeck { --wd-icon: 44px; }
  .wheredeck .wheredeck-picture[data-kind=plot] { --wd-above-plot: 66px; }
  .wheredeck :is(input[type=text], input[type=search], select, summary, .wheredeck-action) { min-width: 44px; min-height: 44px; }
  .wheredeck :is(.wheredeck-tabs button, .wheredeck-swatch, .wheredeck-category, .wheredeck-error button, .wheredeck-options label) {
    min-width: 44px; min-height: 44px; align-items: center;
  }
  .wheredeck .wheredeck-card td .wheredeck-icon { width: 44px; height: 44px; }
  .wheredeck .wheredeck-where { min-height: 44px; padding-block: 12px; }
  .wheredeck .wheredeck-editor .cm-tooltip > ul > li { min-height: 44px; align-items: center; }
  .wheredeck input:is([type=checkbox], [type=radio]) { width: 24px; height: 24px; }
  .wheredeck .wheredeck-chooser summary { line-height: 42px; }
  .wheredeck summary::after { top: 17px; }
  .wheredeck .wheredeck-popover { top: 48px; }
  .wheredeck .wheredeck-bar:has(button) { height: 44px; margin: 0; }
  .wheredeck button.wheredeck-band { padding: 20px 0 4px; background-clip: content-box !important; }
  .wheredeck .wheredeck-track { height: 44px; background-size: calc(100% - 44px) 3px; }
  ${['-webkit-slider-thumb', '-moz-range-thumb']
    .map(
      thumb => `.wheredeck .wheredeck-track input::${thumb} {
    box-sizing: border-box; width: 44px; height: 44px; border: 13px solid transparent; background-clip: padding-box;
  }`
    )
    .join('\n')}
}
`;
