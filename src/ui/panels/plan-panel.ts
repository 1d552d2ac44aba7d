import {html, setText} from '../../dom/elements.js';
import type {Panel, Workspace} from '../panel.js';

/** EXPLAIN, with the figures of the last run. */
export function planPanel(space: Workspace): Panel {
  const element = html('pre', 'plan', {tabindex: 0, role: 'group', 'aria-label': 'Plan'});
  return {
    element,
    show() {
      const {live} = space;
      if (live.shown?.settings === live.settings) setText(element, live.explain(true));
    }
  };
}
