import {OnDemand} from '../types/on-demand.js';

export const JSTS = new OnDemand('spatial relations', () => import('./jsts.js'));
