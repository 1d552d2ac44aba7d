/** A control for each option that declares one in the table of options. */
import {useSignal} from '@preact/signals';
import type {VNode} from 'preact';
import {markChoices} from '../../marks/table.js';
import type {ChannelControl, ControlContext, ListControl} from '../../spec/option-def.js';
import {OPTION_NAMES, optionDef} from '../../spec/options.js';
import type {PanelProps} from './props.js';

interface ControlProps<Of> {
  control: Of;
  context: ControlContext;
  value: unknown;
  isWrong: boolean;
  set(value: unknown, others?: object): void;
}

function ChannelInput({control, context, value, isWrong, set}: ControlProps<ChannelControl>): VNode {
  const {label, placeholder, fits, parse = text => text} = control;
  const names = context.fields.filter(fits).map(({name}) => name);
  const chosen = names.indexOf(value as string);
  return (
    <>
      <span class="wheredeck-title">{label}</span>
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
        label={`${label} by expression`}
        placeholder={placeholder}
        value={chosen < 0 ? String(value ?? '') : ''}
        isWrong={isWrong}
        onCommit={text => set(text ? parse(text) : null)}
      />
    </>
  );
}

interface TextProps {
  label: string;
  placeholder: string;
  value: string;
  isWrong: boolean;
  onCommit(text: string): void;
}

/** It keeps what is being typed until the option's value changes. */
function TextInput({label, placeholder, value, isWrong, onCommit}: TextProps): VNode {
  const draft = useSignal<{text: string; over: string} | undefined>(undefined);
  if (draft.value && draft.value.over !== value) draft.value = undefined;
  return (
    <input
      type="text"
      spellcheck={false}
      aria-label={label}
      aria-invalid={isWrong}
      placeholder={placeholder}
      value={draft.value?.text ?? value}
      onInput={({currentTarget}) => {
        draft.value = {text: currentTarget.value, over: value};
      }}
      onChange={({currentTarget}) => onCommit(currentTarget.value.trim())}
    />
  );
}

function ListInput({control, context, set}: ControlProps<ListControl>): VNode | null {
  const choices = control.choices(context);
  if (choices.length === 0) return null;
  return (
    <>
      <span class="wheredeck-title">{control.label}</span>
      <select
        aria-label={control.label}
        value={control.chosen(context)}
        onChange={({currentTarget}) => set(currentTarget.value, control.keeps?.(context))}
      >
        {choices.map(choice => (
          <option key={choice} value={choice}>
            {choice}
          </option>
        ))}
      </select>
    </>
  );
}

export function StylePanel({editor}: PanelProps): VNode {
  const mistake = useSignal<{name: string; message: string} | undefined>(undefined);
  const {layer, provider, result} = editor.store;
  const options = editor.view.optionsOf(editor.index);
  const context: ControlContext = {
    fields: provider.source.fields,
    position: layer.position,
    mark: result.value?.markName,
    marks: result.value ? markChoices(result.value.rows, result.value.placement) : []
  };
  const controls = OPTION_NAMES.map(name => {
    const {control} = optionDef(name);
    const set = async (value: unknown, others?: object): Promise<void> => {
      const error = await editor.attempt({...others, [name]: value});
      mistake.value = error && {name, message: error.message};
    };
    const props = {context, value: options[name], isWrong: mistake.value?.name === name, set};
    if (control?.kind === 'channel') return <ChannelInput key={name} control={control} {...props} />;
    return control && <ListInput key={name} control={control} {...props} />;
  });
  return (
    <div class="wheredeck-form">
      {controls}
      <div class="wheredeck-mistake" role="alert">
        {mistake.value?.message}
      </div>
    </div>
  );
}
