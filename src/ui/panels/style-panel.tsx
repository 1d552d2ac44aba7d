/** A control for each option that declares one in the table of options, and that the layer could use. */
import {useSignal} from '@preact/signals';
import type {VNode} from 'preact';
import {useId} from 'preact/hooks';
import {kindsOf} from '../../data/placement.js';
import {markChoices} from '../../marks/table.js';
import type {
  ChannelControl,
  Control,
  ControlContext,
  ListControl,
  SwitchControl,
  TextControl
} from '../../spec/option-def.js';
import {OptionRefused} from '../../spec/option-refused.js';
import {OPTION_NAMES, type OptionName, type Options, optionDef} from '../../spec/options.js';
import {kindsAt, refusalOf} from '../../spec/refusals.js';
import type {LayerEditor} from '../../store/layer-editor.js';
import type {PanelProps} from './props.js';

interface ControlProps<Of> {
  control: Of;
  context: ControlContext;
  value: unknown;
  isWrong: boolean;
  set(value: unknown, others?: object): void;
}

function shown(value: unknown): string {
  if (typeof value !== 'object') return value === false ? 'none' : String(value ?? '');
  return value === null ? '' : Array.isArray(value) ? value.join(', ') : JSON.stringify(value);
}

/** It keeps what is being typed until the option's value changes. */
function TextInput({control, value, isWrong, set}: Omit<ControlProps<Omit<TextControl, 'kind'>>, 'context'>): VNode {
  const {label, placeholder, suggestions, parse = text => text} = control;
  const draft = useSignal<{text: string; over: string} | undefined>(undefined);
  const [text, list] = [shown(value), useId()];
  if (draft.value && draft.value.over !== text) draft.value = undefined;
  return (
    <>
      <input
        type="text"
        spellcheck={false}
        aria-label={label}
        aria-invalid={isWrong}
        placeholder={placeholder}
        list={suggestions && (list as never)}
        value={draft.value?.text ?? text}
        onInput={({currentTarget}) => {
          draft.value = {text: currentTarget.value, over: text};
        }}
        onChange={({currentTarget}) => set(currentTarget.value.trim() ? parse(currentTarget.value.trim()) : null)}
      />
      {suggestions && (
        <datalist id={list}>
          {suggestions.map(each => (
            <option key={each} value={each} />
          ))}
        </datalist>
      )}
    </>
  );
}

function ChannelInput({control, context, value, isWrong, set}: ControlProps<ChannelControl>): VNode {
  const {label, fits} = control;
  const names = context.fields.filter(fits).map(({name}) => name);
  const chosen = names.indexOf(value as string);
  return (
    <>
      <select
        aria-label={`${label} by column`}
        onChange={({currentTarget}) => set(names[currentTarget.selectedIndex - 1] ?? null)}
      >
        {['No column', ...names].map((name, i) => (
          <option key={i} selected={i === chosen + 1}>
            {name}
          </option>
        ))}
      </select>
      <TextInput
        control={{...control, label: `${label} by expression`}}
        value={chosen < 0 ? value : ''}
        isWrong={isWrong}
        set={set}
      />
    </>
  );
}

function ListInput({control, context, value, set}: ControlProps<ListControl>): VNode {
  return (
    <select
      aria-label={control.label}
      value={control.chosen && control.choices(context).length > 1 ? control.chosen(context) : shown(value)}
      onChange={({currentTarget}) => set(currentTarget.value || null, control.keeps?.(context))}
    >
      {(!control.chosen || control.choices(context).length === 1) && <option value="">automatic</option>}
      {control.choices(context).map(choice => (
        <option key={choice} value={choice}>
          {choice}
        </option>
      ))}
    </select>
  );
}

function SwitchInput({control, value, set}: ControlProps<SwitchControl>): VNode {
  return (
    <input
      type="checkbox"
      aria-label={control.label}
      checked={value === true}
      onChange={({currentTarget}) => set(currentTarget.checked || null)}
    />
  );
}

const INPUTS = {text: TextInput, channel: ChannelInput, list: ListInput, switch: SwitchInput};

/** Options that a change leaves with no use, such as a scheme once the colour is a category, are unset with it. */
async function change(editor: LayerEditor, changes: Options): Promise<Error | undefined> {
  const error = await editor.attempt(changes);
  const isInTheWay = error instanceof OptionRefused && !(error.option in changes);
  return isInTheWay ? change(editor, {...changes, [error.option]: null}) : error;
}

export function StylePanel({editor}: PanelProps): VNode {
  const mistake = useSignal<{name: string; message: string} | undefined>(undefined);
  const {layer, provider, result} = editor.store;
  const options = editor.view.optionsOf(editor.index);
  const context: ControlContext = {
    fields: provider.source.fields,
    position: layer.position,
    mark: result.value?.markName,
    marks: result.value ? markChoices(layer.position, result.value.placement) : []
  };
  const kinds =
    kindsAt(layer.position) ?? (result.value?.rows.areWithheld ? undefined : kindsOf(result.value?.placement));
  const isOffered = (name: OptionName, control: Control): boolean =>
    (control.kind !== 'list' || control.choices(context).length > 0) && !refusalOf(name, {...layer, kinds});
  const controls = OPTION_NAMES.map(name => {
    const {control} = optionDef(name);
    if (!control || !isOffered(name, control)) return null;
    const set = async (value: unknown, others?: object): Promise<void> => {
      // Now, since a change that is accepted ends only when it is drawn, perhaps after a later one was refused.
      mistake.value = undefined;
      const error = await change(editor, {...others, [name]: value});
      if (error) mistake.value = {name, message: error.message};
    };
    const Input = INPUTS[control.kind] as (props: ControlProps<Control>) => VNode;
    const isWrong = mistake.value?.name === name;
    return (
      <div key={name} class="wheredeck-setting" data-control={control.kind}>
        <span class="wheredeck-title">{control.label}</span>
        <Input control={control} context={context} value={options[name]} isWrong={isWrong} set={set} />
        {isWrong && (
          <div class="wheredeck-mistake" role="alert">
            {mistake.value?.message}
          </div>
        )}
      </div>
    );
  });
  return <div class="wheredeck-form">{controls}</div>;
}
