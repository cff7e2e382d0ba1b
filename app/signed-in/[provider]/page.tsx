import type { Metadata } from 'next';
import { Callback } from '../../_playground/sign-in/callback.tsx';

export const metadata: Metadata = { title: 'Signing in', robots: { index: false, follow: false } };

/** Where a provider sends Try's sign-in window. */
export default function SignedInPage() {
  return <Callback />;
}
