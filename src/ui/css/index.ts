import {INSPECTING_STYLE} from './inspecting.js';
import {LAYOUT_STYLE} from './layout.js';
import {MAP_STYLE} from './map.js';
import {PANEL_STYLE} from './panels.js';
import {TOUCH_STYLE} from './touch.js';

export const STYLE = LAYOUT_STYLE + MAP_STYLE + PANEL_STYLE + INSPECTING_STYLE + TOUCH_STYLE;
