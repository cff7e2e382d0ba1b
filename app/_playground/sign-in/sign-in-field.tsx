import { LogIn } from 'lucide-react';
import { type ReactNode, useEffect, useReducer, useState } from 'react';
import { useEngine } from '../engine/use-engine.ts';
import { lazyDialog } from '../shell/lazy-part.tsx';
import { useBlocked } from '../state/edits.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { hasExpired, providerHost, type SignIn, signOut, useSignIns } from './sign-ins.ts';

const SignInDialog = lazyDialog(() => import('./sign-in-dialog.tsx'));

const MAX_TIMER_MS = 2 ** 31 - 1;

interface WithSignInProps {
  header: string;
  /** What is typed in every credential field, by header. */
  values: Record<string, string>;
  origins: string[];
  /** The field. */
  children: ReactNode;
}

/** Puts "Sign in" beside a credential's field, if its scheme has a way to. */
export function WithSignIn({ header, values, origins, children }: WithSignInProps) {
  const offer = useEngine('signInOffers', []).value?.find(({ headers }) => headers.token === header);
  const signIn = useSignIns().signIns.find(
    (each) => each.header === header && each.tokens.accessToken === values[header],
  );
  const isExpired = useExpiry(signIn);
  const blocker = useBlocked();
  const [isAsking, setIsAsking] = useState(false);
  return (
    <div className="space-y-1.5">
      <div className="flex items-start gap-2">
        {children}
        {offer && (
          <Button
            icon={signIn && !isExpired ? undefined : LogIn}
            className="mt-5.5"
            disabled={blocker !== undefined}
            onClick={() => (signIn && !isExpired ? signOut(signIn) : setIsAsking(true))}
          >
            {signIn && !isExpired ? 'Sign out' : 'Sign in'}
          </Button>
        )}
      </div>
      {signIn && (
        <p role="status" className="wrap-anywhere text-muted">
          <Badge tone={isExpired ? 'warn' : 'good'}>{isExpired ? 'Sign-in expired' : 'Signed in'}</Badge> at{' '}
          {providerHost(signIn)}
        </p>
      )}
      {offer && isAsking && (
        <SignInDialog offer={offer} values={values} origins={origins} onClose={() => setIsAsking(false)} />
      )}
    </div>
  );
}

function useExpiry(signIn: SignIn | undefined): boolean {
  const [, render] = useReducer((count) => count + 1, 0);
  const expiresAt = signIn?.tokens.expiresAt;
  useEffect(() => {
    if (!expiresAt) return;
    const timer = setTimeout(render, Math.min(expiresAt - Date.now() + 10, MAX_TIMER_MS));
    return () => clearTimeout(timer);
  }, [expiresAt]);
  return signIn !== undefined && hasExpired(signIn);
}
