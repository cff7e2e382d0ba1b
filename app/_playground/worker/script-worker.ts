import { serveScript } from '../../../lib/discovery/code/script.ts';

const receive = serveScript((message) => self.postMessage(message));
self.onmessage = ({ data }) => receive(data);
