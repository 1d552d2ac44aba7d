// `wheredeck/explorer`. A view's `value` filters at once, so it needs these before any clause has asked for them.
// They start to load here, and a view waits for them before it has a value.
import {convertible} from '../data/converted-source.js';
import {RE2} from '../functions/regex.js';
import {JSTS} from '../geometry/topology.js';
import {adaptTablesWith} from './inputs.js';

export * from './index.js';

RE2.request();
JSTS.request();

adaptTablesWith(convertible);
