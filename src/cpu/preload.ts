// Imported by whatever has no pause in which to fetch this.
import * as accelerators from './accelerators.js';
import {provideAccelerators} from './rows.js';

provideAccelerators(accelerators);
