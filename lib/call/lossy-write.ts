import type { Tool } from '../mapping/catalog.ts';
import { refuseMaskedWrite } from './auth/mask.ts';
import { Refusal } from './outcome.ts';
import { CUT_WRITE, holdsCutMark } from './shorten/cut-marks.ts';
import type { HttpRequest } from './transport.ts';
import { isWrite } from './write-status.ts';

/** Refuses a write that would save what a result showed in place of a true value: a mask, or the mark of a cut. */
export function refuseLossyWrite(tool: Tool, args: unknown, request: HttpRequest): void {
  if (!isWrite(tool)) return;
  refuseMaskedWrite(request);
  if (holdsCutMark(args)) throw new Refusal(CUT_WRITE);
}
