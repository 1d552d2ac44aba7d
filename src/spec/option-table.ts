/**
 * Every option, once. The types, the checks, the Style panel, docs/options.md and Python's traits and signature all
 * come from here. docs/architecture.md shows how to add one.
 */
import {COLOR_OPTIONS} from './options/color.js';
import {GROUP_OPTIONS} from './options/groups.js';
import {LOOK_OPTIONS, MARK_OPTIONS} from './options/look.js';
import {POSITION_OPTIONS} from './options/position.js';
import {FILTER_OPTIONS, ROW_OPTIONS} from './options/rows.js';
import {VIEW_OPTIONS} from './options/view.js';

export const OPTIONS = {
  ...FILTER_OPTIONS,
  ...MARK_OPTIONS,
  ...COLOR_OPTIONS,
  ...LOOK_OPTIONS,
  ...GROUP_OPTIONS,
  ...POSITION_OPTIONS,
  ...ROW_OPTIONS,
  ...VIEW_OPTIONS
};
