/** The panels, which are Preact components. Nothing imports this file statically, so it loads on demand. */
import '@preact/signals';
import {render} from 'preact';
import {ColumnsPanel} from './columns-panel.js';
import {ExportPanel} from './export-panel.js';
import {PlanPanel} from './plan-panel.js';
import type {PanelProps} from './props.js';
import {RowCard} from './row-card.js';
import {StylePanel} from './style-panel.js';
import {TablePanel} from './table-panel.js';

export type {PanelProps};

const PANELS = {Columns: ColumnsPanel, Style: StylePanel, Table: TablePanel, Plan: PlanPanel, Export: ExportPanel};

export type PanelName = keyof typeof PANELS;

/** Replaces whatever panel `drawer` holds. */
export function showPanel(drawer: HTMLElement, open: (PanelProps & {name: PanelName}) | undefined): void {
  const Panel = open && PANELS[open.name];
  render(Panel && <Panel key={open.editor.index} editor={open.editor} snapshot={open.snapshot} />, drawer);
}

/** Shows the row that a layer has selected, or nothing. */
export function showCard(
  holder: HTMLElement,
  editor: PanelProps['editor'] | undefined,
  all: readonly PanelProps['editor'][]
): void {
  render(editor && <RowCard key={editor.index} editor={editor} others={all.filter(each => each !== editor)} />, holder);
}
