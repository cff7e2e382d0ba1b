import type { Metadata } from 'next';
import { Playground } from '../../_playground/playground.tsx';

export const metadata: Metadata = { robots: { index: false, follow: false } };

/** The playground itself: its link opener reads the id from the address. */
export default function SharedPage() {
  return <Playground />;
}
