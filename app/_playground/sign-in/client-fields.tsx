import { AddressField } from '../share/address-field.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { TextField } from '../ui/field.tsx';

export interface TypedClient {
  clientId: string;
  clientSecret: string;
}

interface ClientFieldsProps {
  redirectUri: string;
  client: TypedClient;
  onChange(change: Partial<TypedClient>): void;
}

/** What a person and a provider must tell each other about an OAuth app. */
export function ClientFields({ redirectUri, client, onChange }: ClientFieldsProps) {
  return (
    <>
      <div className="flex items-start gap-2">
        <AddressField
          label="Redirect URI"
          url={redirectUri}
          hint="Register an OAuth app at the provider with this URI."
        />
        <CopyButton variant="secondary" small={false} className="mt-5.5" text={redirectUri} />
      </div>
      <div className="grid gap-3 sm:grid-cols-2">
        <TextField
          label="Client id"
          required
          value={client.clientId}
          onChange={({ target }) => onChange({ clientId: target.value })}
        />
        <TextField
          label="Client secret"
          type="password"
          placeholder="If the app has one"
          value={client.clientSecret}
          onChange={({ target }) => onChange({ clientSecret: target.value })}
        />
      </div>
    </>
  );
}
