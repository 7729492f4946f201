import { useState } from 'react';
import { type Connection, pastedUrl } from '../../../contract/index.ts';
import { call } from '../../data/api.ts';
import { Field, FormDialog } from '../../ui/form.tsx';

const code = { spellCheck: false, autoComplete: 'off', autoCapitalize: 'off' };

/** A connection cannot change its kind, so an edit shows only its own. */
const URL_FORMS: Record<Connection['kind'], string> = {
  ssh: 'ssh://user@host or an alias from ~/.ssh/config',
  postgres: 'postgres://user@host/database',
  mysql: 'mysql://user@host/database',
  sqlite: 'sqlite:/path/to/file',
};

/** Undefined keeps what is saved, and null forgets it. */
type Secret = string | null | undefined;

function SecretField(props: { label: string; saved?: boolean; value: Secret; onChange(value: Secret): void }) {
  const { label, saved, value, onChange } = props;
  const forget = (
    <label className="flex items-center gap-1.5 pt-0.5">
      <input
        type="checkbox"
        checked={value === null}
        onChange={({ target }) => onChange(target.checked ? null : undefined)}
      />
      Forget the saved {label.toLowerCase()}
    </label>
  );
  return (
    <Field label={label} hint={saved && forget}>
      <input
        type="password"
        autoComplete="new-password"
        placeholder={saved && value !== null ? 'Saved' : 'None'}
        value={value ?? ''}
        onChange={({ target }) => onChange(target.value || undefined)}
      />
    </Field>
  );
}

interface Props {
  /** The one to edit. */
  connection?: Connection;
  hosts: Connection[];
  onSaved(connection: Connection): void;
  onClose(): void;
}

export function ConnectionForm({ connection, hosts, onSaved, onClose }: Props) {
  const [form, setForm] = useState({
    name: connection?.name ?? '',
    url: connection?.url ?? '',
    via: connection?.via ?? '',
    identityFile: connection?.identityFile ?? '',
  });
  const [password, setPassword] = useState<Secret>();
  const [passphrase, setPassphrase] = useState<Secret>();
  const bind = (key: keyof typeof form) => ({
    value: form[key],
    onChange: (event: { target: { value: string } }) => setForm({ ...form, [key]: event.target.value }),
  });
  const isHost = /^ssh:/i.test(pastedUrl(form.url));
  const isServer = /^(postgres(ql)?|mysql2?|mariadb):/i.test(pastedUrl(form.url));

  async function save() {
    const settings = {
      url: form.url,
      ...(isHost && { identityFile: form.identityFile.trim() || null, passphrase, password }),
      ...(isServer && { via: form.via || null, password }),
    };
    onSaved(
      await (connection
        ? call('connection.update', { connection: connection.id, ...settings })
        : call('connection.add', { name: form.name, ...settings })),
    );
  }

  return (
    <FormDialog
      title={connection ? `Edit ${connection.name}` : 'Add a connection'}
      action={connection ? 'Save and test' : 'Add and test'}
      aside={isHost || isServer ? 'Secrets are stored encrypted.' : undefined}
      onSubmit={save}
      onClose={onClose}
    >
      {!connection && (
        <Field label="Name">
          <input required placeholder="staging" {...code} {...bind('name')} />
        </Field>
      )}
      <Field label="URL" hint={connection ? URL_FORMS[connection.kind] : Object.values(URL_FORMS).join(', ')}>
        <input
          required
          placeholder="ssh://deploy@staging.example.com"
          className="font-mono"
          {...code}
          {...bind('url')}
        />
      </Field>
      {isHost && (
        <Field label="Key file">
          <input placeholder="Your SSH agent and usual keys" {...code} {...bind('identityFile')} />
        </Field>
      )}
      {(isHost || isServer) && (
        <div className="flex gap-3">
          {isHost && (
            <SecretField
              label="Passphrase"
              saved={connection?.hasPassphrase}
              value={passphrase}
              onChange={setPassphrase}
            />
          )}
          <SecretField label="Password" saved={connection?.hasPassword} value={password} onChange={setPassword} />
          {isServer && hosts.length > 0 && (
            <Field label="SSH tunnel">
              <select {...bind('via')}>
                <option value="">None</option>
                {hosts.map(({ id, name }) => (
                  <option key={id} value={id}>
                    {name}
                  </option>
                ))}
              </select>
            </Field>
          )}
        </div>
      )}
    </FormDialog>
  );
}
