// Imported by whatever must answer at once.
import * as h3 from 'h3-js';
import * as re2 from 're2js';
import {H3} from '../geometry/h3.js';
import * as jsts from '../geometry/jsts.js';
import * as spheroid from '../geometry/spheroid.js';
import {JSTS} from '../geometry/topology.js';
import {JSON_VALUES} from './json.js';
import * as jsonValues from './json-values.js';
import {RE2} from './regex.js';
import * as similarity from './similarity.js';
import {SPHEROID} from './spatial-metres.js';
import {SIMILARITY} from './text-parts.js';
import * as timeFormats from './time-formats.js';
import {TIME_FORMATS} from './time-making.js';

RE2.provide(re2);
JSTS.provide(jsts);
H3.provide(h3);
SPHEROID.provide(spheroid);
JSON_VALUES.provide(jsonValues);
SIMILARITY.provide(similarity);
TIME_FORMATS.provide(timeFormats);
