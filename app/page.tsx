import { Playground } from './_playground/playground.tsx';

export default function Page() {
  return <Playground />;
}
