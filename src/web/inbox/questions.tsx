import { useId } from 'react';
import type { Question } from '../../contract/index.ts';
import { cx, fieldClass } from '../ui/classes.ts';

export interface Reply {
  chosen: string[];
  words: string;
}

export const NO_REPLY: Reply = { chosen: [], words: '' };

export const answerOf = ({ chosen, words }: Reply): string[] => (words.trim() ? [...chosen, words.trim()] : chosen);

interface Props {
  question: Question;
  reply: Reply;
  onChange(reply: Reply): void;
}

/** The user's own words add to a multiple choice, and replace a single one. */
export function QuestionField({ question, reply, onChange }: Props) {
  const name = useId();
  const { text, header, options, multiple } = question;
  const { chosen, words } = reply;
  const described = options.some((option) => option.description);

  function choose(label: string, checked: boolean) {
    if (!multiple) onChange({ chosen: [label], words: '' });
    else onChange({ chosen: checked ? [...chosen, label] : chosen.filter((other) => other !== label), words });
  }

  return (
    <fieldset className="min-w-0 pb-1">
      <legend className="wrap-anywhere whitespace-pre-wrap py-1 font-medium">
        {header && <span className="mr-2 font-normal text-muted">{header}</span>}
        {text}
      </legend>
      <div className={cx('flex gap-1.5', described ? 'flex-col' : 'flex-wrap')}>
        {options.map(({ label, description }) => (
          <label
            key={label}
            className="flex min-h-7 items-start gap-2 rounded-md border px-2 py-[3px] hover:bg-hover has-checked:border-accent/40 has-checked:bg-accent-soft"
          >
            <input
              type={multiple ? 'checkbox' : 'radio'}
              name={name}
              checked={chosen.includes(label)}
              onChange={({ target }) => choose(label, target.checked)}
              className="mt-[3.5px] shrink-0"
            />
            <span className="wrap-anywhere">
              {label} {description && <span className="ml-1 text-muted">{description}</span>}
            </span>
          </label>
        ))}
        <input
          aria-label="Your own answer"
          placeholder={options.length > 0 ? 'Something else…' : 'Your answer…'}
          value={words}
          onChange={({ target }) => onChange({ chosen: multiple ? chosen : [], words: target.value })}
          className={cx(fieldClass, 'min-w-36 grow')}
        />
      </div>
    </fieldset>
  );
}
