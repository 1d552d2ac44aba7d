import type {VNode} from 'preact';
import {useRef} from 'preact/hooks';
import type {PanelProps} from './props.js';

/** EXPLAIN, with the figures of the last run. The old plan stays while a new clause runs. */
export function PlanPanel({editor: {store}}: PanelProps): VNode {
  const plan = useRef('');
  if (store.result.value?.layer === store.layer && store.status.value) plan.current = store.explain(true);
  return (
    <pre class="wheredeck-plan" tabIndex={0} role="group" aria-label="Plan">
      {plan.current}
    </pre>
  );
}
