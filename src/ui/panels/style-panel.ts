import {canBin} from '../../data/bins.js';
import {html, setText} from '../../dom/elements.js';
import type {Options} from '../../spec/options.js';
import {isContinuous} from '../../spec/positions.js';
import {same} from '../../types/same.js';
import {type Field, isNumeric} from '../../types/type.js';
import type {Panel, Workspace} from '../panel.js';

type Change = (changes: Options) => Promise<boolean>;

/** A list of the columns that fit, and a box for an expression. */
function channel(
  option: 'color' | 'size',
  label: string,
  fits: (field: Field) => boolean,
  example: string,
  change: Change
) {
  const list = html('select', '', {'aria-label': `${label} by column`});
  const box = html('input', '', {
    type: 'text',
    spellcheck: 'false',
    'aria-label': `${label} by expression`,
    placeholder: example
  });
  let names: string[] = [];
  let shown: unknown[] = [];
  list.addEventListener('change', () => change({[option]: names[list.selectedIndex - 1] ?? null}));
  box.addEventListener('change', async () => {
    const text = box.value.trim();
    const value = option === 'size' && Number(text) > 0 ? Number(text) : text || null;
    box.ariaInvalid = String(!(await change({[option]: value})));
  });
  return {
    parts: [html('span', 'title', {}, label), list, box],
    show(fields: readonly Field[], options: Options): void {
      if (same([fields, options[option]], shown)) return;
      shown = [fields, options[option]];
      names = fields.filter(fits).map(({name}) => name);
      const chosen = String(options[option] ?? '');
      list.replaceChildren(...['No column', ...names].map(name => html('option', '', {}, name)));
      list.selectedIndex = names.indexOf(chosen) + 1;
      box.value = list.selectedIndex > 0 ? '' : chosen;
      box.ariaInvalid = 'false';
    }
  };
}

function choice(label: string, onChoose: (name: string) => unknown) {
  const list = html('select', '', {'aria-label': label});
  const title = html('span', 'title', {}, label);
  let shown: readonly string[] = [];
  list.addEventListener('change', () => onChoose(list.value));
  return {
    parts: [title, list],
    show(names: readonly string[], chosen = ''): void {
      title.hidden = list.hidden = names.length === 0;
      if (!same(names, shown)) list.replaceChildren(...names.map(name => html('option', '', {value: name}, name)));
      shown = names;
      list.value = chosen;
    }
  };
}

/** Choosers for the mark, the axes, colour and size. */
export function looksPanel(space: Workspace): Panel {
  const error = html('div', 'mistake', {role: 'alert'});
  const change: Change = async changes => {
    const problem = await space.attempt(changes);
    setText(error, problem?.message ?? '');
    return !problem;
  };
  const channels = [
    channel('color', 'Colour', canBin, 'or an expression, or a colour', change),
    channel('size', 'Size', ({type}) => isNumeric(type), 'or an expression, or pixels', change)
  ];
  const mark = choice('Mark', name => change({mark: name as Options['mark']}));
  const axes = (['x', 'y'] as const).map(axis =>
    choice(`${axis.toUpperCase()} axis`, name => {
      const {x, y} = space.live.settings.position as Options;
      return change({x, y, [axis]: name});
    })
  );
  return {
    element: html('div', 'form', {}, ...[...channels, mark, ...axes].flatMap(({parts}) => parts), error),
    show() {
      const {source, settings, shown} = space.live;
      const plot = settings.position?.kind === 'plot' ? (settings.position as Options) : undefined;
      const names = plot ? source.fields.filter(({type}) => isContinuous(type)).map(({name}) => name) : [];
      for (const each of channels) each.show(source.fields, settings.options);
      mark.show(shown?.marks?.points && !source.part?.isOverview ? ['point', 'density'] : [], shown?.mark);
      axes[0].show(names, plot?.x ?? '');
      axes[1].show(names, plot?.y ?? '');
    }
  };
}
