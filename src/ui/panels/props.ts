import type {LayerEditor} from '../../store/layer-editor.js';

/** All that a panel is given. It reads the store's signals as it renders, and so follows them. */
export interface PanelProps {
  editor: LayerEditor;
  snapshot(): Promise<Blob>;
}
