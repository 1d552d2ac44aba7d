// Imported by whatever must answer at once.
import * as re2 from 're2js';
import * as jsts from '../geometry/jsts.js';
import {JSTS} from '../geometry/topology.js';
import {RE2} from './regex.js';

RE2.provide(re2);
JSTS.provide(jsts);
