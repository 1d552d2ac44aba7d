// Imported by whatever must answer at once.
import * as h3 from 'h3-js';
import * as re2 from 're2js';
import {H3} from '../geometry/h3.js';
import * as jsts from '../geometry/jsts.js';
import {JSTS} from '../geometry/topology.js';
import {RE2} from './regex.js';

RE2.provide(re2);
JSTS.provide(jsts);
H3.provide(h3);
