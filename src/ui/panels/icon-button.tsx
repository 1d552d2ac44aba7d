import type {VNode} from 'preact';
import {ICONS, type Icon} from '../../dom/icons.js';

export function IconButton({icon, label, onClick}: {icon: Icon; label: string; onClick(): void}): VNode {
  const click = (event: Event): void => {
    // The row of a table that it is in would take the click too.
    event.stopPropagation();
    onClick();
  };
  return (
    <button type="button" class="wheredeck-icon" title={label} aria-label={label} onClick={click}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
    </button>
  );
}
