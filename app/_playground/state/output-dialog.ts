import { create } from 'zustand';

/** Which of the header's dialogs is open. */
export const useOutputDialog = create<{ open?: 'share' | 'export' | 'connect' }>(() => ({}));
